import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Fills a webview with one of the bundles in dist/. It may load that script and that style, and nothing else. */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri, bundle: string): void {
  const dist = vscode.Uri.joinPath(extension, 'dist');
  const address = (ending: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(dist, bundle + ending)).toString();
  const nonce = randomUUID();
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <link rel="stylesheet" href="${address('.css')}">
  </head>
  <body><script nonce="${nonce}" src="${address('.js')}"></script></body>
</html>`;
}
