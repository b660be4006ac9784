import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { messageOf } from '../../src/support/errors.js';
import type { AttemptResult } from '../../src/windows/protocol.js';
import type { SimProbe } from './host.js';

/** Does what `scripts/probe.ps1` does, for real. A simulated host has no route off loopback. */
export const loopbackProbe: SimProbe = async (attempt, timeoutMs) => {
  if (!net.isIPv4(attempt.host) || !attempt.host.startsWith('127.')) {
    return { stage: 'connect', status: null, problem: 'No such host is known' };
  }
  const signal = AbortSignal.timeout(timeoutMs);
  const socket = net.connect(attempt.port, attempt.host).on('error', () => undefined);
  let stage: AttemptResult['stage'] = 'connect';
  try {
    await once(socket, 'connect', { signal });
    const proxy = attempt.tls ? await secure(socket, signal) : socket;
    stage = 'proxy';
    const status = await exchange(proxy, attempt.request, signal);
    if (!attempt.tunnel || status >= 300) return { stage, status, problem: null };
    stage = 'origin';
    const origin = await secure(proxy, signal);
    return { stage, status: await exchange(origin, attempt.tunnel.request, signal), problem: null };
  } catch (error) {
    return {
      stage,
      status: null,
      problem: signal.aborted ? 'no answer in time' : messageOf(error),
    };
  } finally {
    socket.destroy();
  }
};

async function secure(socket: net.Socket, signal: AbortSignal): Promise<net.Socket> {
  const secured = tls.connect({ socket, rejectUnauthorized: false }).on('error', () => undefined);
  await once(secured, 'secureConnect', { signal });
  return secured;
}

function exchange(socket: net.Socket, request: string, signal: AbortSignal): Promise<number> {
  return new Promise((resolve, reject) => {
    let head = '';
    socket.on('data', function collect(chunk) {
      head += chunk.toString('latin1');
      if (!/\n\r?\n/.test(head) && 'HTTP/'.startsWith(head.slice(0, 5))) return;
      socket.off('data', collect);
      const status = /^HTTP\/\S+ (\d{3})/.exec(head)?.[1];
      if (status) resolve(Number(status));
      else reject(new Error('the answer is not HTTP'));
    });
    socket.once('close', () => reject(new Error('the connection was closed without an answer')));
    signal.addEventListener('abort', () => reject(signal.reason));
    socket.write(request);
  });
}
