// A canvas takes no CSS variables, so whatever draws on one asks for the colours and draws again when they change.
import { useEffect, useState } from 'preact/hooks';

export function themeValue(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`).trim();
}

/** A number that changes with the theme. */
export function useTheme(): number {
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const observer = new MutationObserver(() => {
      setTurn((last) => last + 1);
    });
    observer.observe(document.documentElement, { attributeFilter: ['style'] });
    return () => {
      observer.disconnect();
    };
  }, []);
  return turn;
}
