import { describe, test } from 'vitest';
import { hasNvcc, useLab } from '../support/project';
import { reasonToSkip, type Cases } from './case';

export function testOn(device: 'cpu' | 'gpu', cases: Cases) {
  describe(device === 'cpu' ? 'the emulator' : 'a GPU', () => {
    const lab = useLab(device);
    for (const [name, check] of Object.entries(cases)) {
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
}
