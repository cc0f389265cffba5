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

/** The emulator's part in these depends on the C++ compiler. */
export const compilerCases: Cases = {
  ...kernelCases,
  ...argumentCases,
  ...variableCases,
  ...hostCases,
  ...projectCases,
  ...buildCases,
  ...lifeCases,
  ...engineCases,
  ...programCases,
  ...coverageCases,
  ...checkCases,
  ...profileCases,
  ...faultCases,
  ...courseCases,
  ...debugCases,
};

/** These try Glider's own reasoning. */
export const reasoningCases: Cases = {
  ...verdictCases,
  ...sliceCases,
  ...captureCases,
  ...bindingCases,
  ...evidenceCases,
  ...habitCases,
  ...slipCases,
  ...openclCases,
  ...snippetCases,
};

/** These compare times, and need the machine to themselves. */
export const clockCases: Cases = { ...moveCases, ...editCases, ...tuneCases, ...sweepCases, ...viewerCases };

/** One suite for every back end: vitest runs it here, and gpu-main.ts on a machine with only Node. */
const deviceCases = Object.entries({ ...compilerCases, ...reasoningCases, ...clockCases });

export const casesFor = {
  cpu: deviceCases,
  gpu: [...deviceCases, ...Object.entries({ ...gpuCases, ...gpuCaptureCases })],
};
