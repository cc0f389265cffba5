// The VS Code extensions that can debug a build, and what each needs to be told.
import type { DebugBuild } from './report';

export interface Debugger {
  /** The `type` of its launch configurations. */
  type: string;
  extension: string;
  title: string;
  configure(build: DebugBuild): Record<string, unknown>;
}

function environmentList({ environment }: DebugBuild): { environment: { name: string; value: string }[] } {
  return { environment: Object.entries(environment).map(([name, value]) => ({ name, value })) };
}

function environmentMap({ environment }: DebugBuild): Record<string, unknown> {
  return { env: environment };
}

/** The best comes first. */
export const debuggers: Record<DebugBuild['debugger'], [Debugger, ...Debugger[]]> = {
  'cuda-gdb': [
    {
      type: 'cuda-gdb',
      extension: 'nvidia.nsight-vscode-edition',
      title: 'Nsight Visual Studio Code Edition',
      configure: (build) => ({ ...environmentList(build), debuggerPath: build.debuggerPath }),
    },
  ],
  host: [
    {
      type: 'cppdbg',
      extension: 'ms-vscode.cpptools',
      title: 'C/C++',
      configure: (build) => ({ ...environmentList(build), MIMode: process.platform === 'darwin' ? 'lldb' : 'gdb' }),
    },
    { type: 'lldb', extension: 'vadimcn.vscode-lldb', title: 'CodeLLDB', configure: environmentMap },
    { type: 'lldb-dap', extension: 'llvm-vs-code-extensions.lldb-dap', title: 'LLDB DAP', configure: environmentMap },
  ],
};
