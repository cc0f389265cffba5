// Another part of a kernel's outputs, for the results panel. The launch is repeated, since nothing stays on the device.
import { buffersOf, firstLaunch } from '../measure/first-launch';
import type { Operation } from '../session/session';
import { readSource } from '../subjects/prepare';
import { prepareSubjects } from './catalogue';

export function readValues(file: string, series: string, origin: [row: number, column: number]): Operation {
  return async (run, session) => {
    const prepared = await prepareSubjects(run, session, await readSource(run, file), {
      mustRun: true,
      buildsWhole: 'never',
    });
    const planned = await prepared?.subjects.find((subject) => subject.series === series)?.plan(run);
    if (!planned) return;
    const { backend, plan, entry } = planned;
    const buffers = buffersOf(await firstLaunch(run, backend, plan, { withPictures: true, origin }));
    run.emit({ type: 'kernel', kernel: { ...entry, series, buffers } });
  };
}
