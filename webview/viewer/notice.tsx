import type { JSX } from 'preact';
import type { Notice } from '../../extension/core/life/viewer/viewer-protocol';
import { send } from './host';
import { Icon } from './icons';

const states: Record<string, string | undefined> = { O: 'alive', '.': 'dead', '#': 'beyond' };

function Neighbourhood({ text }: { text: string }): JSX.Element {
  const cells = text
    .trim()
    .split(/\s/)
    .map((sign) => states[sign]);
  return (
    <div class="cells" role="img" aria-label={cells.join(', ')}>
      {cells.map((state, at) => (
        <span key={at} class={state} />
      ))}
    </div>
  );
}

export function NoticeBox({ notice, canDismiss }: { notice: Notice; canDismiss: boolean }): JSX.Element {
  const [before, cells, after] = notice.text.split(/ Its neighbourhood was:((?:\n[.O#] [.O#] [.O#]){3})/);
  const dismiss = (): void => {
    send({ type: 'dismiss' });
  };
  return (
    <div class={`notice ${notice.tone}`}>
      <p>
        {before}
        {after}
      </p>
      {cells && (
        <figure>
          <Neighbourhood text={cells} />
          <figcaption>before</figcaption>
        </figure>
      )}
      {canDismiss && (
        <button aria-label="Dismiss" title="Dismiss" onClick={dismiss}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}
