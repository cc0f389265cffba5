// The Life viewer's page.
import { render, type JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Notice, ToViewer, ViewerStatus } from '../../extension/core/life/viewer-protocol';
import { Figures, type Counts } from './figures';
import { send, store } from './host';
import { Stage } from './stage';
import { actionsFor, Toolbar } from './toolbar';
import './viewer.css';

/** Space presses a focused button, and a list has its own use for most keys. */
function isForTheBoard({ target, key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return !(
    ctrlKey ||
    metaKey ||
    altKey ||
    target instanceof HTMLSelectElement ||
    (target instanceof HTMLButtonElement && key === ' ')
  );
}

function Viewer(): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage>();
  const [trouble, setTrouble] = useState<Notice>();
  const [status, setStatus] = useState<ViewerStatus>({ isPlaying: true, speed: 30 });
  const [counts, setCounts] = useState<Counts>();

  useEffect(() => {
    let made: Stage | undefined;
    try {
      if (canvas.current) made = new Stage(canvas.current);
    } catch (error) {
      setTrouble({ tone: 'error', text: error instanceof Error ? error.message : String(error) });
    }
    setStage(made);
    addEventListener('message', ({ data: message }: MessageEvent<ToViewer>) => {
      if (message.type === 'follow') store({ followed: message.followed });
      else if (message.type === 'frame') {
        made?.show(message.frame);
        setCounts(message);
      } else {
        if (message.status.board) made?.setBoard(message.status.board);
        setStatus(message.status);
      }
    });
    send({ type: 'ready' });
  }, []);

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const action = Object.values(actionsFor(status, stage))
        .flat()
        .find(({ keys }) => keys.includes(event.key));
      if (!action || !isForTheBoard(event)) return;
      event.preventDefault();
      action.act();
    };
    addEventListener('keydown', onKey);
    return () => {
      removeEventListener('keydown', onKey);
    };
  }, [status, stage]);

  const notice =
    trouble ??
    status.notice ??
    (status.board ? undefined : { tone: 'info', text: 'Compiling and checking the kernel…' });
  return (
    <>
      <Toolbar status={status} stage={stage} />
      <main>
        <canvas
          ref={canvas}
          class={status.board ? '' : 'empty'}
          tabIndex={0}
          role="img"
          aria-label="The Life board. Drag or use the arrow keys to pan, and scroll to zoom."
        />
        <div role="status">{notice && <p class={`notice ${notice.tone}`}>{notice.text}</p>}</div>
      </main>
      <Figures status={status} counts={counts} />
    </>
  );
}

render(<Viewer />, document.body);
