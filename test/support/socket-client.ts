import { once } from 'node:events';
import WebSocket from 'ws';
import { eventually } from './fleet.js';

/** A WebSocket that speaks graphql-ws message by message, so that a test can also speak it badly. */
export async function openSocket(url, options = {}) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', options);
  const messages = [];
  socket.on('message', (text) => messages.push(JSON.parse(text)));
  const closed = new Promise((resolve) =>
    socket.on('close', (code, reason) => resolve({ code, reason: String(reason) })),
  );
  await once(socket, 'open');
  socket.on('error', () => socket.terminate());
  const send = (message) => socket.send(JSON.stringify(message));
  let operations = 0;

  function start(query, variables = {}) {
    const id = String(++operations);
    send({ id, type: 'subscribe', payload: { query, variables } });
    const payloads = (type) =>
      messages.filter((message) => message.id === id && message.type === type).map(({ payload }) => payload);
    return {
      results: () => payloads('next'),
      errors: () => eventually(() => payloads('error')[0]),
      completed: () => eventually(() => payloads('complete').length > 0),
      stop: () => send({ id, type: 'complete' }),
    };
  }

  async function init(payload) {
    send({ type: 'connection_init', payload });
    await eventually(() => messages.some(({ type }) => type === 'connection_ack'));
  }

  /** The result of a query. By then the server has also taken up everything that was sent before it. */
  async function request(query = '{ clusters { id } }', variables = {}) {
    const operation = start(query, variables);
    await operation.completed();
    return operation.results()[0];
  }

  return { socket, messages, closed, send, init, start, request };
}

export async function signedInSocket(url, key, options = {}) {
  const client = await openSocket(url, options);
  await client.init({ authorization: `Bearer ${key}` });
  return client;
}
