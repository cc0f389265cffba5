import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import { plannerFor } from '../life/binder/binding';
import { cautiousClaims } from '../life/binder/characterise';
import { nearestSize, square } from '../life/model/sizes';
import { lifeKernelsOf } from '../life/verdict/life-kernels';
import type { Operation, Session } from '../session/session';
import type { Unit } from '../source/unit';
import { readSource } from '../subjects/prepare';
import { prepareSubjects } from './catalogue';

/** Compiles a file and checks its directives. It launches nothing. */
export async function buildUnit(run: Run, session: Session, unit: Unit): Promise<void> {
  const prepared = await prepareSubjects(run, session, unit, { mustRun: false, buildsWhole: 'always' });
  if (!prepared) return;
  const { module, directives } = prepared;
  const checks = [
    ...prepared.subjects.map((subject) => () => {
      subject.validate(run);
    }),
    ...lifeKernelsOf(module, directives).map(({ step }) => () => {
      return step?.launches.map((launch) =>
        plannerFor(module, nearestSize(square(128), cautiousClaims(step, module))).launch(launch),
      );
    }),
  ];
  for (const check of checks) {
    try {
      check();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // The build has warned of what only this device lacks.
      if (error.code !== 'unsupported') run.fail(error);
    }
  }
}

export function buildFile(file: string): Operation {
  return async (run, session) => buildUnit(run, session, await readSource(run, file));
}
