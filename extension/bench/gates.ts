// How often `glider run --baseline HEAD --fail-on slower,changed` fails, in a repository of one file.
import { gateFiles } from '../core/operations/gate';
import type { Operation } from '../core/session/session';
import { isError } from '../core/toolchain/builder';
import { benchFailure, Scratch } from './scratch';

const gates = 100;

export const benchGates: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    scratch.requireGpu();
    const text = await scratch.source('gated.cu');
    const file = await scratch.write('gated.cu', text);
    const git = (...words: string[]): Promise<string> =>
      scratch.tool('git', ['-c', 'user.name=Glider', '-c', 'user.email=', '-c', 'commit.gpgsign=false', ...words]);
    await git('init');
    await git('add', 'gated.cu');
    await git('commit', '--no-verify', '-m', 'The baseline');

    const failures = async (kernels: (string | undefined)[]): Promise<number> => {
      let count = 0;
      for (let turn = 0; turn < gates; turn++) {
        const kernel = kernels[turn % kernels.length];
        const { ok, diagnostics } = await session.perform(
          gateFiles({ files: [file], kernel, baseline: 'HEAD', failOn: ['slower', 'changed'], arguments: [] }),
          { settings: scratch.settings, signal: run.signal },
        );
        const other = diagnostics.find((one) => isError(one) && one.code !== 'gate-slower');
        if (other) throw benchFailure(`A gate failed, and not for its speed: ${other.message}`);
        count += Number(!ok);
      }
      return count;
    };

    const unit = `of ${gates}`;
    const unchanged = await failures([undefined]);
    scratch.report({
      ...{ name: 'Gates that fail on unchanged code', unit, value: unchanged, note: 'each over three kernels' },
      target: { text: 'at most 1', met: unchanged <= 1 },
    });
    await scratch.write('gated.cu', text.replace('PERCENT 100', 'PERCENT 105'));
    const slowed = await failures(['brief', 'lengthy', 'stream']);
    scratch.report({
      ...{ name: 'Gates that fail on 5% more work', unit, value: slowed, note: 'each over one of those kernels' },
      target: { text: 'at least 95', met: slowed >= 95 },
    });
  });
