import { argumentCases } from './argument-cases';
import { bindingCases } from './binding-cases';
import { buildCases } from './build-cases';
import { captureCases, gpuCaptureCases } from './capture-cases';
import type { Cases } from './case';
import { checkCases } from './check-cases';
import { courseCases } from './course-cases';
import { coverageCases } from './coverage-cases';
import { debugCases } from './debug-cases';
import { editCases } from './edit-cases';
import { engineCases } from './engine-cases';
import { evidenceCases } from './evidence-cases';
import { faultCases } from './fault-cases';
import { gpuCases } from './gpu-cases';
import { habitCases } from './habit-cases';
import { hostCases } from './host-cases';
import { kernelCases } from './kernel-cases';
import { lifeCases } from './life-cases';
import { moveCases } from './move-cases';
import { openclCases } from './opencl-cases';
import { profileCases } from './profile-cases';
import { programCases } from './program-cases';
import { projectCases } from './project-cases';
import { sliceCases } from './slice-cases';
import { slipCases } from './slip-cases';
import { snippetCases } from './snippet-cases';
import { sweepCases } from './sweep-cases';
import { tuneCases } from './tune-cases';
import { variableCases } from './variable-cases';
import { verdictCases } from './verdict-cases';
import { viewerCases } from './viewer-cases';

/** These try Glider's own reasoning, which does not depend on the C++ compiler. */
export const reasoningCases: Cases = {
  ...verdictCases,
  ...sliceCases,
  ...moveCases,
  ...bindingCases,
  ...evidenceCases,
  ...habitCases,
  ...slipCases,
  ...editCases,
  ...tuneCases,
  ...sweepCases,
  ...viewerCases,
  ...snippetCases,
};

/** One suite for every back end: vitest runs it here, and gpu-main.ts on a machine with only Node. */
const deviceCases = Object.entries({
  ...kernelCases,
  ...argumentCases,
  ...variableCases,
  ...hostCases,
  ...captureCases,
  ...reasoningCases,
  ...projectCases,
  ...buildCases,
  ...lifeCases,
  ...engineCases,
  ...programCases,
  ...coverageCases,
  ...checkCases,
  ...profileCases,
  ...faultCases,
  ...openclCases,
  ...courseCases,
  ...debugCases,
} satisfies Cases);

export const casesFor = {
  cpu: deviceCases,
  gpu: [...deviceCases, ...Object.entries({ ...gpuCases, ...gpuCaptureCases })],
};
