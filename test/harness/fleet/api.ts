import { readFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import type { Fleet } from './types.js';

const CALL_TIMEOUT_MS = 180_000;

export interface ApiAccess {
  readonly server: string;
  readonly token: string;
  /** PEM; absent for a plain HTTP server. */
  readonly ca?: string;
}

export type Api = Fleet['api'];

export async function readKubeconfig(path: string): Promise<ApiAccess> {
  const { clusters, users } = parse(await readFile(path, 'utf8'));
  const { server, 'certificate-authority-data': ca } = clusters[0].cluster;
  return { server, token: users[0].user.token, ca: ca && Buffer.from(ca, 'base64').toString() };
}

/** JSON over HTTP with a bearer token. Without an agent, no connection outlives its call. */
export function apiClient(access: ApiAccess, agent: http.Agent | false = false): Api {
  return async (method, path, body) => {
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    const response = await send(access, { method, path, agent, signal }, body);
    const reply = await text(response);
    const isJson = reply !== '' && response.headers['content-type']?.includes('json');
    return { status: response.statusCode ?? 0, body: isJson ? JSON.parse(reply) : reply };
  };
}

export function send(
  { server, token, ca }: ApiAccess,
  options: http.RequestOptions,
  body?: unknown,
): Promise<http.IncomingMessage> {
  const payload = body === undefined ? '' : JSON.stringify(body);
  const headers = {
    authorization: `Bearer ${token}`,
    'content-length': Buffer.byteLength(payload),
    'content-type': `application/${options.method === 'PATCH' ? 'merge-patch+json' : 'json'}`,
  };
  const { request } = server.startsWith('https:') ? https : http;
  return new Promise((resolve, reject) => {
    request(server, { ...options, ca, headers }, resolve)
      .on('error', reject)
      .end(payload);
  });
}
