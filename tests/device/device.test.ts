import { describe, test } from 'vitest';
import { hasNvcc, useLab } from '../support/project';
import { reasonToSkip } from './case';
import { casesFor, reasoningCases } from './cases';

describe.for([
  ['the emulator', 'cpu'],
  ['a GPU', 'gpu'],
] as const)('%s', ([, device]) => {
  const lab = useLab(device);
  for (const [name, check] of casesFor[device]) {
    if (process.env.GLIDER_TEST_IS_SECOND_COMPILER && name in reasoningCases) continue;
    test(name, async ({ skip }) => {
      skip(
        device === 'gpu' && (!hasNvcc || (await lab.session.devices.survey(lab.settings)).status !== 'ready'),
        'needs a GPU and nvcc',
      );
      const reason = await reasonToSkip(check, lab);
      skip(reason !== undefined, reason);
      await check(lab);
    });
  }
});
