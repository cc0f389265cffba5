// Profile's counts, from the probes and from the emulator, beside those of Nsight Compute for the same launches.
import path from 'node:path';
import { formatCount } from '../core/base/format';
import { replayOf } from '../core/check/replay';
import type { Judgement } from '../core/life/verdict/judge';
import { rungs } from '../core/life/sweep/ladder';
import { dialects } from '../core/operations/catalogue';
import { lifeLaunchOf } from '../core/operations/count-kernels';
import { runFileKernels } from '../core/operations/run';
import { countPlan, type Countable } from '../core/profile/count';
import { countingRun, whyNot } from '../core/profile/either-way';
import { findNsight, numberIn, runNsight } from '../core/profile/nsight';
import { probePlan } from '../core/profile/probe';
import { sum } from '../core/profile/sites';
import type { Counted } from '../core/profile/summary';
import type { Run } from '../core/device/run';
import type { LaunchPlan } from '../core/protocol/plan';
import type { Operation } from '../core/session/session';
import { planLaunch } from '../core/subjects/plan-launch';
import { prepareAside, readSource } from '../core/subjects/prepare';
import { raceToProfile } from './saves';
import { Scratch } from './scratch';

const sectorMetrics = ['ld', 'st', 'atom', 'red'].map((use) => `l1tex__t_sectors_pipe_lsu_mem_global_op_${use}.sum`);
const lifeSide = 512;

/** The first launch of each kernel. */
async function launchesIn(scratch: Scratch, run: Run, file: string): Promise<(Countable & { name: string })[]> {
  const { module, directives } = await prepareAside(run, await readSource(run.aside(), file), dialects);
  const all = directives.launches
    .filter(({ configuration }) => configuration)
    .map((launch) => ({ name: launch.kernel, backend: module.backend, module, plan: planLaunch(launch, module) }));
  const entries = all.map(({ plan }) => plan.launches[0]?.entry);
  if (all.length > 0) return all.filter((_, at) => entries.indexOf(entries[at]) === at);
  const judgements: Judgement[] = [];
  const onJudged = (judgement: Judgement): unknown => judgements.push(judgement);
  const { kernels = [] } = await scratch.perform(runFileKernels(file, { isAsked: true, onJudged }), {
    device: run.settings.device,
  });
  return kernels.flatMap(({ name, series, life }) => {
    const planned =
      life && lifeLaunchOf({ name, series, life: { ...life, width: lifeSide, height: lifeSide } }, judgements);
    return planned ? { name, ...planned } : [];
  });
}

/** Nsight Compute takes seconds to start, so one run has all of a file's launches. */
function joined(plans: LaunchPlan[]): LaunchPlan {
  const ranked = <T extends { buffer: string }>(one: T, rank: number): T => ({
    ...one,
    buffer: `${one.buffer} ${rank}`,
  });
  return {
    buffers: plans.flatMap(({ buffers }, rank) => buffers.map((one) => ({ ...one, name: `${one.name} ${rank}` }))),
    launches: plans.flatMap(({ launches }, rank) =>
      launches.map((launch) => ({
        ...launch,
        arguments: launch.arguments.map((one) =>
          one instanceof Uint8Array
            ? one
            : 'buffer' in one
              ? ranked(one, rank)
              : { ...one, pointers: one.pointers.map((pointer) => ranked(pointer, rank)) },
        ),
      })),
    ),
  };
}

export async function compareCounts(scratch: Scratch, ncu: string, file: string): Promise<void> {
  const { run, session } = scratch;
  const emulated = countingRun(run, 'emulator');
  const onGpu = await launchesIn(scratch, run, file);
  const twins = await launchesIn(scratch, emulated, file).catch(() => []);
  if (!onGpu[0]) return;
  const all = { ...onGpu[0], plan: joined(onGpu.map(({ plan }) => plan)) };
  const replay = await replayOf(run, all, { console: { onOutput: () => undefined }, timeoutSeconds: 120 });
  const launches = await runNsight(run, ncu, replay, sectorMetrics);

  for (const [rank, planned] of onGpu.entries()) {
    const [{ metrics = {}, kernel = '' } = {}, twin] = [launches[rank], twins[rank]];
    const probed = await probePlan(countingRun(run, 'probes'), planned, 0);
    const counted =
      twin && (await countPlan(emulated, twin, session.counts, false).catch((error: unknown) => whyNot(run, error)));
    const compare = (
      field: 'globalSectors' | 'sharedWavefronts',
      unit: string,
      theirs: number,
      share: number,
    ): void => {
      const totalOf = ({ lines }: Counted): number => sum(lines, (line) => line[field]);
      const value = totalOf(probed);
      if (value + theirs === 0) return;
      const other =
        typeof counted !== 'object' || counted.profile.uncounted.length > 0
          ? 'not all'
          : `${formatCount(totalOf(counted))}${counted.profile.isSampled ? ', from a sample,' : ''}`;
      const ideal =
        field === 'sharedWavefronts'
          ? `; ideal ${formatCount(sum(probed.lines, (line) => line.idealSharedWavefronts))}, and ncu's ${formatCount(numberIn(metrics.memory_l1_wavefronts_shared_ideal))}`
          : '';
      scratch.report({
        ...{
          name: `Probes, ${kernel} in ${path.basename(file)}`,
          unit,
          value,
          baseline: { name: 'ncu', value: theirs },
        },
        note: `${other} on the emulator${ideal}${probed.profile.findings.map(({ code, line }) => `; ${code} on line ${line}`).join('')}`,
        target: { text: `within ${100 * share}%`, met: Math.abs(value - theirs) <= share * theirs },
      });
    };
    compare(
      'globalSectors',
      'sectors',
      sum(sectorMetrics, (name) => numberIn(metrics[name])),
      0.01,
    );
    compare('sharedWavefronts', 'wavefronts', numberIn(metrics.memory_l1_wavefronts_shared), 0.1);
  }
}

export const benchProfile: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    const ncu = await findNsight(scratch.backend);
    await raceToProfile(scratch, ncu);
    const files = [
      ...(scratch.backend.info.computeCapability >= 80 ? ['copies.cu'] : []),
      ...['widths.cu', ...['maps', 'products', 'rows', 'sums'].map((name) => `corpus/${name}.cu`)],
      ...['transpose.cu', 'towards_cublas.cu'].map((name) => `../../examples/tuning/${name}`),
      ...Object.values(rungs).map(({ file }) => `../../examples/life/${file}`),
    ];
    for (const file of files) await compareCounts(scratch, ncu, path.join(run.nativeFolder, 'bench', file));
  });
