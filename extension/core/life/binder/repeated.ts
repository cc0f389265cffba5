// A kernel that is told how many generations to take is bound with one, and must be right for more too.
import { launchFromText } from '../../source/directives';
import { lifeOptionsFromText } from '../model/directive';
import type { Step } from './binding';
import type { Hints } from './hints';

/** Odd, so that two boards which change places end as they do after one. */
const generations = 3;

/** Nothing, if the kernel takes no such count or its file only ever asks for one. */
export function repeatedStep(step: Step, hints: Hints): Step | undefined {
  const { kernel, site, generationCounts } = hints;
  // A tile has room for only so many, and the grid may have to change with them.
  if (hints.uses('__shared__') && hints.uses('blockIdx')) return undefined;
  const [launch, ...more] = step.launches;
  const at = kernel.parameters.findIndex(({ name }) => generationCounts.includes(name));
  if (launch?.arguments[at]?.text !== '1' || more.length > 0 || site.argument(at) === '1') return undefined;
  const given = launch.arguments.map(({ text }, index) => (index === at ? generations : text));
  const text = launch.text.replace(/(?<=>>>).*/, () => `(${given.join(', ')})`);
  return {
    ...step,
    options: { ...step.options, ...lifeOptionsFromText(`generations=${generations}`, step.place).options },
    launches: [{ ...launchFromText(text, launch.place, launch.lets), assignments: launch.assignments }],
  };
}
