import { antreaFacts, policyQuery } from './antrea/registration.js';
import { badReply } from './failures.js';
import { decodeLedger } from './ledger.js';
import type { Reply, Requests } from './protocol.js';
import { pullQuery, toPull } from './pulls.js';
import { kubeletServer, otherServices, serviceQuery, toServiceFacts } from './services.js';
import type { AntreaFacts, HostFacts, ObserveRequest } from './types.js';
import { decodeWinHttp } from './winhttp.js';

export function observeQuery(request: ObserveRequest): Requests['observe'] {
  return {
    ...serviceQuery(request.services),
    verification: request.verification ?? 'process',
    shutdownPolicy: request.antrea && policyQuery(request.antrea),
    ...pullQuery(request),
  };
}

export function toHostFacts(request: ObserveRequest, reply: Reply<'observe'>): HostFacts {
  const { machine, boot, computerName, bootId, powerShellVersion } = reply;
  const services = toServiceFacts(request.services, reply.services);
  return {
    machine,
    boot,
    computerName,
    bootId,
    powerShellVersion,
    variables: new Map(reply.variables.map(({ name, ...stored }) => [name.toUpperCase(), stored])),
    services,
    otherServices: otherServices(services, reply.services),
    kubeletServer: kubeletServer(reply.services),
    rootCertificates: thumbprints(reply.rootCertificates),
    intermediateCertificates: thumbprints(reply.intermediateCertificates),
    winhttp: decodeWinHttp(reply.winhttp),
    antrea: antrea(request, reply),
    ledger: reply.ledger === null ? null : decodeLedger(reply.ledger),
    ...(reply.pulls && { pulls: reply.pulls.map(toPull) }),
  };
}

function thumbprints(list: string): Set<string> {
  return new Set(list.toUpperCase().match(/\S+/g));
}

function antrea(request: ObserveRequest, reply: Reply<'observe'>): AntreaFacts | null {
  if (!request.antrea) return null;
  if (!reply.shutdownPolicy) throw badReply('observe', 'the shutdown scripts are missing');
  return antreaFacts(reply.shutdownPolicy, request.antrea);
}
