// The memory that a program of a million launches costs the process that holds the report.
import * as z from 'zod';
import { runTool } from '../core/base/processes';
import type { Operation } from '../core/session/session';
import { benchFailure, Scratch } from './scratch';

const launches = 1_000_000;
const mostMegabytes = 200;
const reportSchema = z.object({ kernels: z.array(z.object({ launches: z.number() })) });

/** Of a fresh `glider run`, which is the same core that the extension host runs. */
async function peakMegabytes(scratch: Scratch, file: string, count: number): Promise<number> {
  const words = [
    ...[
      '-r',
      await scratch.write(
        'peak.cjs',
        "process.on('exit', () => require('fs').writeSync(2, `peak ${process.resourceUsage().maxRSS}`));",
      ),
    ],
    ...[...scratch.commandLine(), 'run', file, '--json', '--no-history', '--timeout', '250'],
    ...['--', String(count)],
  ];
  const { ok, output } = await runTool(process.execPath, words, { signal: scratch.run.signal });
  const [, json = 'null', kibibytes] = /^([^]*)peak (\d+)$/.exec(output) ?? [];
  if (!ok || reportSchema.safeParse(JSON.parse(json)).data?.kernels[0]?.launches !== count)
    throw benchFailure(`The program's ${count} launches were not all counted: ${output.slice(0, 500)}`);
  return (Number(kibibytes) * 1024) / 1e6;
}

export const benchMemory: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    const file = await scratch.write('launches.cu', await scratch.source('launches.cu'));
    const baseline = await peakMegabytes(scratch, file, 1);
    const value = await peakMegabytes(scratch, file, launches);
    scratch.report({
      ...{
        name: 'Peak memory for a million launches',
        unit: 'MB',
        value,
        baseline: { name: 'one launch', value: baseline },
      },
      note: 'resident, in the process that holds the report; every launch was counted',
      target: { text: `at most ${mostMegabytes} MB`, met: value <= mostMegabytes },
    });
  });
