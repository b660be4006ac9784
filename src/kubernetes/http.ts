import http from 'node:http';
import https from 'node:https';
import { endless } from './api-errors.js';

/** For a reply, or one line of a watch. A page of 500 large Nodes takes about 25. */
const MAX_REPLY_MIB = 64;

const ignore = (): void => undefined;

/** Resolves once the head of the answer has arrived. */
export function httpRequest(
  url: URL,
  options: https.RequestOptions,
  body?: string,
): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? https : http)
      .request(url, options, resolve)
      // An abort as the reply ends fails the socket after Node has stopped listening to it.
      .on('socket', (socket) => socket.off('error', ignore).on('error', ignore))
      // If all addresses of a name fail, Node's AggregateError has no message.
      .on('error', (error: NodeJS.ErrnoException) =>
        reject(error.message === '' ? new Error(error.code) : error),
      )
      // With a string body, Node would encode the headers as UTF-8 a second time.
      .end(body === undefined ? undefined : Buffer.from(body));
  });
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

/** Retry-After holds seconds or a date. */
export function retryAfterOf({ headers }: http.IncomingMessage, now: Date): number | undefined {
  const value = headers['retry-after'] ?? '';
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now.getTime();
  return ms > 0 ? ms : undefined;
}

export async function textOf(response: http.IncomingMessage): Promise<string> {
  let text = '';
  for await (const chunk of chunksOf(response)) text = bounded(text + chunk);
  return text;
}

export async function* linesOf(response: http.IncomingMessage): AsyncIterable<string> {
  let rest = '';
  for await (const chunk of chunksOf(response)) {
    const [first = '', ...others] = chunk.split('\n');
    const lines = [bounded(rest + first), ...others];
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest !== '') yield rest;
}

function chunksOf(response: http.IncomingMessage): AsyncIterable<string> {
  return response.setEncoding('utf8');
}

function bounded(text: string): string {
  if (text.length <= MAX_REPLY_MIB * 2 ** 20) return text;
  throw endless("The server's reply", `${MAX_REPLY_MIB} MiB`);
}
