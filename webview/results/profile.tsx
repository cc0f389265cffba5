import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LineCounts, Profile } from '../../extension/core/report/profile';
import type { KernelReport } from '../../extension/core/report/report';
import { describeCounts, describeLine, nameLine } from '../../extension/core/text/profile-text';
import { RequestView } from './request';
import { RooflineView } from './roofline';

/** The counts of each line, and one request of the line that is picked. */
export function ProfileView({ kernel, profile }: { kernel: KernelReport; profile: Profile }): JSX.Element {
  const { lines = [] } = kernel;
  const [wanted, setWanted] = useState<string>();
  const nameOf = (place: Pick<LineCounts, 'file' | 'line'>): string => nameLine(place, kernel.file);
  const findingsAt = (line: LineCounts): Profile['findings'] =>
    profile.findings.filter((one) => nameOf(one) === nameOf(line));
  const picked =
    lines.find((line) => nameOf(line) === wanted) ??
    lines.find((line) => findingsAt(line).some((one) => one === profile.findings[0])) ??
    lines[0];
  const findings = picked ? findingsAt(picked) : [];
  const first = findings[0]?.code === 'bank-conflict' ? 'shared' : 'global';
  const requests = (picked?.requests ?? []).toSorted((a, b) => Number(b.space === first) - Number(a.space === first));
  return (
    <section aria-label="Profile">
      <h3>Profile</h3>
      <p>{describeCounts(kernel).join(' ')}</p>
      <nav class="lines" aria-label="Lines">
        {lines.map((line) => (
          <button
            key={nameOf(line)}
            aria-pressed={line === picked}
            onClick={() => {
              setWanted(nameOf(line));
            }}
          >
            <b>{[nameOf(line), ...findingsAt(line).map(({ mark }) => mark)].join(' · ')}</b>{' '}
            <span class="quiet">{describeLine(line)}</span>
          </button>
        ))}
      </nav>
      {findings.map(({ code, advice }) => (
        <p key={code} class="notice">
          {advice.split('`').map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}
        </p>
      ))}
      {requests.map((request) => (
        <RequestView key={request.space} request={request} />
      ))}
      {kernel.roofline && <RooflineView roofline={kernel.roofline} />}
    </section>
  );
}
