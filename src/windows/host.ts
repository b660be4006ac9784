import { policyEdits, policyQuery } from './antrea/registration.js';
import { Connection, type HostOptions } from './connection.js';
import { observeQuery, toHostFacts } from './facts.js';
import { badReply } from './failures.js';
import { encodeLedger } from './ledger.js';
import { ATTEMPT_TIMEOUT_MS, attemptsFor, judgeProbe } from './probe.js';
import type { HostIdentity, ProxyProbe, ProxyProbeResult, WindowsHost } from './types.js';

/** Generous, because PowerShell starts slowly on a host that is busy or has just booted. */
const READ_MS = 90_000;
const WRITE_MS = 120_000;

export function createWindowsHost(options: HostOptions): WindowsHost {
  const connection = new Connection(options);
  return {
    connect: (signal) => connection.connect(signal),

    async observe(request, signal) {
      const limits = { ms: READ_MS, signal };
      const reply = await connection.call('observe', observeQuery(request), limits);
      return toHostFacts(request, reply);
    },

    probeProxies: (probes) => probeProxies(connection, probes),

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

async function probeProxies(
  connection: Connection,
  probes: readonly ProxyProbe[],
): Promise<ProxyProbeResult[]> {
  if (probes.length === 0) return [];
  const planned = probes.map((probe) => ({ probe, attempts: attemptsFor(probe) }));
  const attempts = planned.flatMap((plan) => plan.attempts);
  const { results } = await connection.call(
    'probe',
    { attempts, timeoutMs: ATTEMPT_TIMEOUT_MS },
    { ms: READ_MS + attempts.length * ATTEMPT_TIMEOUT_MS },
  );
  if (results.length !== attempts.length) throw badReply('probe', 'some results are missing');
  return planned.map((plan) => judgeProbe(plan.probe, results.splice(0, plan.attempts.length)));
}

/** Callers pass whole HostFacts as an identity; only these two fields belong on the wire. */
function fence({ machine, boot }: HostIdentity): HostIdentity {
  return { machine, boot };
}
