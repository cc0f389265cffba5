import type { JSX } from 'preact';
import type { Diagnostic } from '../../extension/core/base/diagnostic';
import type { BufferReport, KernelReport, Series, Tuning } from '../../extension/core/report/report';
import {
  describeMeasurement,
  describeResources,
  describeResult,
  describeShapes,
} from '../../extension/core/text/describe';
import { BufferView } from './buffer';
import { HistoryView } from './history';
import { send } from './host';
import { ProfileView } from './profile';
import { TimelineView } from './timeline';
import { TuningView } from './tuning';

export interface Subject {
  name: string;
  kernel?: KernelReport;
  series?: Series;
  tuning?: Tuning;
}

export function KernelView({
  subject: { name, kernel, series, tuning },
  isProfiled,
  buffers = [],
  remarks = [],
}: {
  subject: Subject;
  /** If not, counts are shown only where they explain a finding. */
  isProfiled: boolean;
  buffers?: BufferReport[];
  /** The warnings about it. */
  remarks?: Diagnostic[];
}): JSX.Element {
  return (
    <section aria-label={name}>
      <h2 class="code">{kernel?.name ?? name}</h2>
      {kernel && (
        <>
          <p class="result">
            {describeResult(kernel).join(' · ')}{' '}
            {kernel.output?.verdict === 'changed' && kernel.launches === undefined && (
              <button
                class="primary"
                onClick={() => {
                  send({ type: 'accept', series: name });
                }}
              >
                Accept Output
              </button>
            )}
          </p>
          {remarks.map(({ message }) => (
            <p key={message} class="notice">
              {message}
            </p>
          ))}
          <p class="quiet">{[...describeMeasurement(kernel), describeResources(kernel)?.concat('.')].join(' ')}</p>
          {describeShapes(kernel).map((shape) => (
            <div key={shape} class="code">
              {shape}
            </div>
          ))}
        </>
      )}
      {kernel?.call?.timeline && (
        <section aria-label="Kernels and copies">
          <h3>Kernels and copies</h3>
          <TimelineView timeline={kernel.call.timeline} />
        </section>
      )}
      {tuning && <TuningView tuning={tuning} />}
      {kernel?.profile && (isProfiled || kernel.profile.findings.length > 0) && (
        <ProfileView kernel={kernel} profile={kernel.profile} />
      )}
      {series && <HistoryView series={series} />}
      {buffers.length > 0 && <h3>Outputs</h3>}
      {buffers.map((buffer) => (
        <BufferView
          key={buffer.name}
          buffer={buffer}
          onMove={(origin) => {
            send({ type: 'values', series: name, buffer: buffer.name, origin });
          }}
        />
      ))}
    </section>
  );
}
