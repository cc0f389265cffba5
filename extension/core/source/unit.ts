// A source file with the local headers that it includes, read once so that a run sees one version.
import path from 'node:path';
import { Failure } from '../failure';
import { decodeText, isFile, readInput } from '../files';
import { outline, type KernelOutline, type Outline } from './outline';

export interface Unit {
  file: string;
  root: Outline;
  /** Headers first, in the order that the compiler meets them, and the file itself last. */
  outlines: Outline[];
  kernels: KernelOutline[];
}

const mostHeaders = 200;

async function readOutline(file: string): Promise<Outline> {
  const text = decodeText(await readInput(file));
  if (text.includes('\0')) throw new Failure('input', 'bad-file', `${file} is not a text file.`);
  return outline(file, text.replace(/\r(?!\n)/g, '\n'));
}

export async function readUnit(file: string, includeFolders: readonly string[]): Promise<Unit> {
  const outlines: Outline[] = [];
  const seen = new Set([file]);
  const visit = async (from: Outline): Promise<void> => {
    for (const { name, isQuoted } of from.includes) {
      const folders = isQuoted ? [path.dirname(from.source.file), ...includeFolders] : includeFolders;
      for (const header of folders.map((folder) => path.resolve(folder, name))) {
        if (!(await isFile(header))) continue;
        if (!seen.has(header) && seen.size < mostHeaders) {
          seen.add(header);
          await visit(await readOutline(header));
        }
        break;
      }
    }
    outlines.push(from);
  };
  const root = await readOutline(file);
  await visit(root);
  return { file, root, outlines, kernels: outlines.flatMap(({ kernels }) => kernels) };
}

/** A kernel's name without its template arguments. */
export function baseName(name: string): string {
  return name.replace(/<.*$/, '');
}

/** Whether `written` names the kernel `name`, with or without its namespaces and template arguments. */
export function namesKernel(written: string, name: string): boolean {
  const [short, full] = [
    written.replaceAll(' ', ''),
    (written.includes('<') ? name : baseName(name)).replaceAll(' ', ''),
  ];
  return full === short || full.endsWith(`::${short}`);
}

export function findKernel(unit: Unit, name: string): KernelOutline | undefined {
  const base = baseName(name);
  return (
    unit.kernels.find((kernel) => kernel.name === base) ?? unit.kernels.find((kernel) => namesKernel(base, kernel.name))
  );
}
