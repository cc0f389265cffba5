import { describe, test } from 'vitest';
import { hasGolly, hasNvcc, hasThrust, useLab } from '../support/project';
import { deviceCases } from './cases';

describe('the emulator', () => {
  const lab = useLab('cpu');
  for (const [name, check] of deviceCases) {
    test(name, async ({ skip }) => {
      skip(name.endsWith('thrust') && !hasThrust, "needs a toolkit's Thrust");
      skip(name.endsWith('Golly') && !hasGolly, 'needs bgolly');
      skip(
        name.startsWith('opencl') && (await lab.session.surveyOpencl(lab.settings)).devices.length === 0,
        'needs OpenCL',
      );
      await check(lab);
    });
  }
});

describe('a GPU', () => {
  const lab = useLab('gpu');
  for (const [name, check] of deviceCases) {
    test(name, async ({ skip }) => {
      skip(!hasNvcc || (await lab.session.survey(lab.settings)).status !== 'ready', 'needs a GPU and nvcc');
      skip(name.endsWith('Golly') && !hasGolly, 'needs bgolly');
      skip(
        name.startsWith('opencl') && (await lab.session.surveyOpencl(lab.settings)).devices.length === 0,
        'needs OpenCL',
      );
      await check(lab);
    });
  }
});
