// nvcc on Windows needs cl.exe and its environment, which only a developer's prompt has.
import path from 'node:path';
import { Failure } from '../failure';
import { isFile } from '../files';
import { runTool } from '../processes';

export const msvcAdvice =
  'nvcc needs cl.exe. Install the Visual Studio Build Tools, with "Desktop development with C++".';

/** What `set` printed. Windows ignores the case of names, and Node would pass on only one of two spellings. */
export function parseEnvironment(output: string, present: NodeJS.ProcessEnv): Record<string, string> {
  const spelling = (name: string): string =>
    Object.keys(present).find((known) => known.toUpperCase() === name.toUpperCase()) ?? name;
  return Object.fromEntries(
    Array.from(output.matchAll(/^([^=\s][^=\r\n]*)=(.*?)\r?$/gm), ([, name = '', value = '']) => [
      spelling(name),
      value,
    ]),
  );
}

/** The variables that vcvars64.bat sets, from the newest Visual Studio that has the C++ tools. */
export async function readMsvcEnvironment(system: NodeJS.ProcessEnv): Promise<Record<string, string>> {
  if (system.VCINSTALLDIR) return {};
  const vswhere = path.join(system['ProgramFiles(x86)'] ?? '', 'Microsoft Visual Studio', 'Installer', 'vswhere.exe');
  const query = ['-latest', '-products', '*', '-utf8', '-property', 'installationPath'];
  const found = (await isFile(vswhere))
    ? await runTool(vswhere, [...query, '-requires', 'Microsoft.VisualStudio.Component.VC.Tools.x86.x64'])
    : undefined;
  const folder = path.join(found?.output.trim() ?? '', 'VC', 'Auxiliary', 'Build');
  if (!found?.ok || !(await isFile(path.join(folder, 'vcvars64.bat'))))
    throw new Failure('machine', 'no-compiler', msvcAdvice);
  // Started from its own folder, so that cmd has no path to split at its spaces.
  const { ok, output } = await runTool(
    system.ComSpec ?? 'cmd.exe',
    ['/d', '/c', '.\\vcvars64.bat>nul&&chcp', '65001>nul&&set'],
    { folder },
  );
  if (!ok)
    throw new Failure('machine', 'no-compiler', `vcvars64.bat in ${folder} failed. ${output.trim().slice(-300)}`);
  return parseEnvironment(output, system);
}

let reading: Promise<Record<string, string>> | undefined;

/** For nvcc in a build's folder. Its temporary files go there too: with no TMP, or an awkward one, it exits without a word. */
export async function toolEnvironment(folder: string): Promise<Record<string, string>> {
  if (process.platform !== 'win32') return { TMPDIR: '.' };
  reading ??= readMsvcEnvironment(process.env);
  reading.catch(() => (reading = undefined));
  return { ...(await reading), TMP: folder, TEMP: folder };
}
