import http from 'node:http';
import https from 'node:https';

/** Resolves once the head of the answer has arrived. */
export function httpRequest(
  url: URL,
  options: https.RequestOptions,
  body?: string,
): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? https : http)
      .request(url, options, resolve)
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

export async function* linesOf(response: http.IncomingMessage): AsyncIterable<string> {
  let rest = '';
  for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest !== '') yield rest;
}
