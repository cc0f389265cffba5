// How often the verdict on an edit is right. Each comparison is sampled afresh, as on a save.
import { formatDuration, listWords } from '../core/base/format';
import { median } from '../core/measure/statistics';
import { launchTimer, measure } from '../core/measure/timer';
import type { LaunchPlan } from '../core/protocol/plan';
import type { Speed } from '../core/report/report';
import type { Operation } from '../core/session/session';
import { noOptions, readUnit } from '../core/source/unit';
import { planLaunch } from '../core/subjects/plan-launch';
import { prepareAside } from '../core/subjects/prepare';
import { benchFailure, Scratch } from './scratch';

const comparisons = 100;

export const benchVerdicts: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    const text = await scratch.source('workloads.cu');
    const size = `SIZE=${scratch.backend.runsOwnKernels ? 1024 : 8}`;
    // Each is a build of its own, so that even the two equal ones lie at different addresses.
    const plansOf = async (name: string, percent: number): Promise<LaunchPlan[]> => {
      const unit = await readUnit(await scratch.write(name, text), {
        ...noOptions,
        defines: [size, `PERCENT=${percent}`],
      });
      const { module, directives } = await prepareAside(run, unit);
      return directives.launches.map((launch) => planLaunch(launch, module));
    };
    const originals = await plansOf('original.cu', 100);
    const compare = async (plans: LaunchPlan[]): Promise<(Speed & { ns: number })[]> => {
      const verdicts: (Speed & { ns: number })[] = [];
      while (verdicts.length < comparisons) {
        const rank = verdicts.length % plans.length;
        const plan = plans[rank];
        const { against } = plan ? await measure(run, scratch.backend, launchTimer, plan, originals[rank]) : {};
        if (!against) throw benchFailure('A comparison gave no verdict.');
        verdicts.push({ ...against, ns: against.time.medianNs });
      }
      return verdicts;
    };
    const tally = (verdicts: Awaited<ReturnType<typeof compare>>): string => {
      const counts = ['faster', 'slower', 'same', 'unclear'].map(
        (word) => `${verdicts.filter(({ verdict }) => verdict === word).length} ${word}`,
      );
      const kernels = originals.map((_, rank) => {
        const own = verdicts.filter((__, at) => at % originals.length === rank);
        return `${median(own.map(({ speedup }) => 1 / speedup)).toFixed(3)}× of ${formatDuration(median(own.map(({ ns }) => ns)))}`;
      });
      return `${counts.join(', ')}; the kernels took ${listWords(kernels, 'and')}`;
    };

    const same = await compare(await plansOf('twin.cu', 100));
    const falseCalls = same.filter(({ verdict }) => verdict === 'faster' || verdict === 'slower').length;
    scratch.report({
      ...{
        name: 'A kernel against itself, called faster or slower',
        unit: `of ${comparisons}`,
        value: falseCalls,
        note: tally(same),
      },
      target: { text: 'at most 2', met: falseCalls <= 2 },
    });
    const slowed = await compare(await plansOf('slowed.cu', 105));
    const caught = slowed.filter(({ verdict }) => verdict === 'slower').length;
    scratch.report({
      ...{
        name: 'A kernel with 5% more work, called slower',
        unit: `of ${comparisons}`,
        value: caught,
        note: tally(slowed),
      },
      target: { text: 'at least 95', met: caught >= 95 },
    });
  });
