import { policyEdits, policyQuery } from './antrea/registration.js';
import { Connection, type HostOptions } from './connection.js';
import { observeQuery, toHostFacts } from './facts.js';
import { badReply } from './failures.js';
import { installationQuery, toInstallation } from './installation.js';
import { encodeLedger } from './ledger.js';
import type { HostIdentity, WindowsHost } from './types.js';

/** Generous, because PowerShell starts slowly on a host that is busy or has just booted. */
const READ_MS = 90_000;
const WRITE_MS = 120_000;
/** For each step of an attempt at a proxy. */
const STEP_MS = 10_000;
/** Three steps, plus two TLS handshakes. In each, Windows may spend 15 s looking for a root CA. */
const ATTEMPT_MS = 3 * STEP_MS + 2 * 15_000;
const ATTEMPTS_AT_ONCE = 64;

export function createWindowsHost(options: HostOptions): WindowsHost {
  const connection = new Connection(options);
  return {
    connect: (signal) => connection.connect(signal),

    async observe(request, signal) {
      const query = observeQuery(request);
      const limits = { ms: READ_MS + 3 * (query.pull?.timeoutMs ?? 0), signal };
      const reply = await connection.call('observe', query, limits);
      return toHostFacts(request, reply);
    },

    async probe(request) {
      const { length } = request.attempts;
      const limits = { ms: READ_MS + Math.ceil(length / ATTEMPTS_AT_ONCE) * ATTEMPT_MS };
      const paced = { ...request, timeoutMs: STEP_MS, atOnce: ATTEMPTS_AT_ONCE };
      const reply = await connection.call('probe', paced, limits);
      if (reply.results.length !== length) throw badReply('probe', 'some results are missing');
      return reply;
    },

    async write({ expect, ledgerBefore, values, ledgerAfter }) {
      const request = {
        expect: fence(expect),
        ledgerBefore: encodeLedger(ledgerBefore),
        ...values,
        ledgerAfter: encodeLedger(ledgerAfter),
      };
      await connection.call('write', request, { ms: WRITE_MS });
    },

    async setShutdownScript(expect, antrea) {
      const query = {
        ...observeQuery({ services: [], antrea, verification: 'boot' }),
        shutdownPolicy: policyQuery(antrea),
      };
      const { shutdownPolicy } = await connection.call('observe', query, { ms: READ_MS });
      if (!shutdownPolicy) throw badReply('observe', 'the shutdown scripts are missing');
      const request = { expect: fence(expect), ...policyEdits(shutdownPolicy, antrea) };
      await connection.call('shutdown-script', request, { ms: WRITE_MS });
    },

    async installation() {
      return toInstallation(await connection.call('observe', installationQuery(), { ms: READ_MS }));
    },

    async removeFolder(expect) {
      await connection.call('uninstall', { expect: fence(expect) }, { ms: WRITE_MS });
    },

    async restart(expect) {
      try {
        await connection.call('restart', { expect: fence(expect) }, { ms: READ_MS });
      } finally {
        connection.close();
      }
    },

    follow: (move) => connection.follow(move),

    close: () => connection.close(),
  };
}

/** Callers pass whole HostFacts as an identity; only these two fields belong on the wire. */
function fence({ machine, boot }: HostIdentity): HostIdentity {
  return { machine, boot };
}
