// What is said of a kernel that the binder could not call.
import { Failure } from '../../base/failure';
import { listWords, plural } from '../../base/format';
import type { Unit } from '../../source/unit';
import { spellStep } from '../binder/binding';
import type { FailedSearch } from '../binder/binder';
import { draftBinding } from '../binder/draft';
import type { LifeKernel } from './life-kernels';

export function unbound(subject: LifeKernel, { tried, likeliest }: FailedSearch, unit: Unit): Failure {
  const all = tried.join('\n');
  const ways = [
    [/\bboard\b/, 'plain cells'],
    [/alive=/, 'other values for alive and dead'],
    [/pad=/, 'a ring of ghost cells'],
    [/cells=bits/, 'packed bits'],
    [/width=/, 'sizes from macros'],
    [/scratch/, 'a step of two kernels'],
  ] as const;
  const attempt = !likeliest
    ? 'It found no buffer that could hold a board, with a size that the kernel takes or has in constants.'
    : `It tried ${plural(tried.length, 'launch', 'launches')} with ${listWords(
        ways.flatMap(([sign, words]) => (sign.test(all) ? words : [])),
        'and',
      )}, such as ${spellStep(likeliest.step)}, and none stepped a board.`;
  const draft = subject.step
    ? ''
    : ` Say how to call it, in comments above it:\n${draftBinding(subject.kernel, unit).join('\n')}`;
  const message = `Glider could not work out how to call ${subject.name} as a Life kernel. ${attempt}${draft}`;
  return new Failure('code', 'unbound', message, subject.place);
}
