import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { messageOf } from '../../../src/support/errors.js';
import type { Attempt, AttemptResult } from '../../../src/windows/types.js';
import { INSIDE } from '../fleet/names.js';

/** Does what `scripts/probe.ps1` does, for real. */
export async function loopbackProbe(attempt: Attempt, timeoutMs: number): Promise<AttemptResult> {
  const signal = AbortSignal.timeout(timeoutMs);
  const socket = new net.Socket().on('error', () => undefined);
  const chains: string[][] = [];
  let stage: AttemptResult['stage'] = 'connect';

  async function secure(inner: net.Socket, name: string): Promise<net.Socket> {
    const servername = net.isIP(name) ? undefined : name;
    const secured = tls.connect({ socket: inner, servername, ca: [], rejectUnauthorized: false });
    await once(
      secured.on('error', () => undefined),
      'secureConnect',
      { signal },
    );
    const chain = [];
    for (let sent = secured.getPeerX509Certificate(); sent; sent = sent.issuerCertificate) {
      chain.push(sent.raw.toString('base64'));
    }
    chains.push(chain);
    return secured;
  }

  try {
    await once(socket.connect(attempt.port, addressOf(attempt.host)), 'connect', { signal });
    const first = attempt.tls ? await secure(socket, attempt.host) : socket;
    if (attempt.certificate && attempt.certificate !== chains[0][0]) {
      throw new Error('it showed another certificate than a moment ago');
    }
    stage = 'proxy';
    let answer = await exchange(first, attempt.request, signal);
    if (attempt.tunnel && answer.status === 200) {
      stage = 'origin';
      const origin = await secure(first, attempt.tunnel.host);
      answer = await exchange(origin, attempt.tunnel.request, signal);
    }
    return { stage, ...answer, chains, problem: null };
  } catch (error) {
    const problem = signal.aborted ? 'no answer in time' : messageOf(error);
    return { stage, status: null, head: '', chains, problem };
  } finally {
    socket.destroy();
  }
}

/** A simulated host has no route off loopback, and asks no DNS server. */
export function addressOf(host: string): string {
  if (host === INSIDE || host === 'localhost') return '127.0.0.1';
  if (net.isIPv4(host) && host.startsWith('127.')) return host;
  throw new Error('No such host is known');
}

function exchange(socket: net.Socket, request: string, signal: AbortSignal) {
  return new Promise<{ status: number; head: string }>((resolve, reject) => {
    let text = '';
    socket.on('data', function collect(chunk) {
      text += chunk.toString('latin1');
      const [head, body] = text.split(/\n\r?\n/);
      if (body === undefined && 'HTTP/'.startsWith(head.slice(0, 5))) return;
      socket.off('data', collect);
      const status = /^HTTP\/\S+ (\d{3})/.exec(head)?.[1];
      if (status) resolve({ status: Number(status), head });
      else reject(new Error('the answer is not HTTP'));
    });
    socket.once('close', () => reject(new Error('the connection was closed without an answer')));
    signal.addEventListener('abort', () => reject(signal.reason));
    socket.write(request);
  });
}
