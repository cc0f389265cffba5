import type { KernelReport, Place } from '../report';
import type { Run } from '../run/run';
import { baseName } from '../source/unit';

/** The report's entry for a kernel. The compiler may spell its template arguments differently from the user. */
export function reportedName(run: Run, name: string, place?: Place): Pick<KernelReport, 'name' | 'file' | 'line'> {
  const plain = (text: string): string => text.replaceAll(' ', '');
  const instances = (run.report.kernels ?? []).filter((kernel) => baseName(kernel.name) === baseName(name));
  const only = instances.length === 1 && instances[0]?.registers !== undefined ? instances[0] : undefined;
  const known = instances.find((kernel) => plain(kernel.name) === plain(name)) ?? only;
  return known ? { name: known.name } : { name, ...(place && { file: place.file, line: place.line }) };
}
