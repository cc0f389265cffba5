import { actionsFor, keyOf, type Situation } from './actions';
import { send } from './host';

function isTyping(target: EventTarget | null): boolean {
  return target instanceof HTMLElement && target.matches('form input, form select');
}

/** `now` gives the situation at the time of each key. */
export function listenToKeyboard(now: () => Situation): void {
  addEventListener('keydown', (event) => {
    const { target } = event;
    const key = keyOf(event);
    // Space presses a focused button. A paste comes as an event of its own, which needs no leave to read the clipboard.
    const isChoosing = target instanceof HTMLSelectElement && event.key.startsWith('Arrow');
    const isTaken =
      isChoosing || (isTyping(target) && key !== 'Escape') || (target instanceof HTMLButtonElement && key === 'Space');
    const copiesText = key === 'Ctrl+C' && getSelection()?.isCollapsed === false;
    if (isTaken || copiesText || key === 'Ctrl+V' || (event.altKey && key.length > 1) || !now().status.board) return;
    const action = Object.values(actionsFor(now()))
      .flat()
      .find(({ keys }) => keys.includes(key));
    if (!action || (event.altKey && /^[A-Z]$/.test(key))) return;
    event.preventDefault();
    action.act();
  });
  addEventListener('paste', ({ target, clipboardData }) => {
    const text = clipboardData?.getData('text/plain');
    if (text && !isTyping(target)) send({ type: 'paste', text, at: now().pasteAt() });
  });
}
