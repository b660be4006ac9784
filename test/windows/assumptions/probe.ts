import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { bareHost } from '../../../src/support/endpoint.js';
import { newAuthority, newServer } from '../../harness/support/pki.js';
import { type Assumption, NotShown } from '../assumption.js';
import type { NodeUnderTest } from '../node.js';

/** Returns how many certificates the server sent. */
async function handshake(node: NodeUnderTest, url: URL): Promise<number> {
  const attempt = {
    host: bareHost(url),
    port: Number(url.port || 443),
    tls: true,
    request: `HEAD /version HTTP/1.1\r\nHost: ${url.host}\r\nX-Check: ${node.planted}\r\nConnection: close\r\n\r\n`,
    tunnel: null,
  };
  // Twice, since only several attempts run in runspaces.
  const { results } = await node.windows.probe({ attempts: [attempt, attempt], certificates: [] });
  const [{ status, problem, chains }] = results;
  assert.ok(status !== null, `The server gave no answer: ${problem}.`);
  assert.ok(chains[0]?.length > 0, "The probe did not record the server's certificate.");
  return chains[0].length;
}

/** For a node that is this very machine, such as a CI runner. */
async function handshakeWithOwnServer(node: NodeUnderTest): Promise<void> {
  const root = await newAuthority(`${node.scratch} root`);
  const issuer = await newAuthority(`${node.scratch} issuer`, { by: root });
  const { pem, key } = await newServer(['127.0.0.1'], { by: issuer });
  const server = createServer({ key, cert: `${pem}\n${issuer.pem}` }, (_, reply) => reply.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const { port } = server.address() as AddressInfo;
    const sent = await handshake(node, new URL(`https://127.0.0.1:${port}`));
    assert.ok(sent >= 2, 'The probe did not record the intermediate that the server sent.');
  } finally {
    server.close();
  }
}

export const TLS_PROBE: Assumption = {
  id: 'tls-probe',
  claim: 'The probe completes a TLS handshake under an unknown root in time, and records the chain',
  async check(node) {
    const { kubeletServer } = await node.facts();
    if (kubeletServer?.startsWith('https:')) await handshake(node, new URL(kubeletServer));
    else if (node.host.target.address.startsWith('127.')) await handshakeWithOwnServer(node);
    else throw new NotShown("wproxy did not find the kubelet's API server to try it on.");
  },
};
