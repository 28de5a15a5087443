import { STATUS_CODES } from 'node:http';

export function statusObject(code, message) {
  const reason = code === 410 ? 'Expired' : STATUS_CODES[code].replaceAll(' ', '');
  return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, code };
}

export function sendJson(response, body, code = 200) {
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** An error as the API server itself would send it. */
export function sendStatus(response, code, message) {
  sendJson(response, statusObject(code, message), code);
}

export const watchLine = (type, object) => `${JSON.stringify({ type, object })}\n`;
