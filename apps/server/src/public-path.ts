import type { IncomingMessage, Server } from 'node:http';

/** The public URL's path without a trailing slash, such as /kubetide. It is usually empty. */
export const publicPathOf = (publicUrl: string | undefined): string =>
  publicUrl ? new URL(publicUrl).pathname.replace(/\/$/, '') : '';

/** Also serves everything below the public URL's path, so that a proxy may either keep or remove that path. */
export function acceptPublicPath(server: Server, publicUrl: string | undefined): void {
  const path = publicPathOf(publicUrl);
  if (!path) return;
  const removePath = (request: IncomingMessage): void => {
    const { url = '', headers } = request;
    if (!url.startsWith(path)) return;
    const rest = url.slice(path.length);
    if (rest.startsWith('/')) request.url = rest;
    // The path may also be one of the server's own, such as /metrics, so alone it leads only browsers to the dashboard.
    else if (/^(\?|$)/.test(rest) && headers.accept?.includes('text/html')) request.url = `/${rest}`;
  };
  server.prependListener('request', removePath).prependListener('upgrade', removePath);
}
