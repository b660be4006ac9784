import { formatEndpoint } from '../../support/endpoint.js';
import { WproxyError } from '../../support/errors.js';
import { incompatible, lastWords, loginRefused, turnedAway, unreachable } from '../failures.js';
import { INTERCEPTED, TRUST } from '../key-refusals.js';
import type { SshTarget } from '../types.js';

/** Turns the log of an ssh that did not log in into the error that the built-in client would give. */
export function loginFailure(target: SshTarget, log: string, ofTunnel?: WproxyError): WproxyError {
  const greeting = /banner line 0: (.+)/.exec(log)?.[1];
  const said = withoutDebug(log);
  const words = `ssh: ${lastWords(said)}`;
  const ofKey = `The host key of ${formatEndpoint(target)} is not trusted (${words})`;
  if (/Host key verification failed/.test(said)) {
    if (/revoked/i.test(said)) {
      return new WproxyError('ssh-host-key-revoked', ofKey, 'Give the host new keys.');
    }
    return said.includes('has changed')
      ? new WproxyError('ssh-host-key-changed', ofKey, `${INTERCEPTED}.`)
      : new WproxyError('ssh-host-key-unknown', ofKey, `${TRUST} Or renew its certificate.`);
  }
  if (/Permission denied \(|Too many authentication failures/.test(said)) {
    return loginRefused(target, [words]);
  }
  if (said.includes('Unable to negotiate')) return incompatible(target, words);
  if (/line \d+: |Bad owner|too long for Unix|invalid characters/.test(said)) {
    return clientFailed(words);
  }
  return greeting ? turnedAway(target, greeting) : (ofTunnel ?? unreachable(target, words));
}

export function clientFailed(cause: string): WproxyError {
  return new WproxyError(
    'ssh-client-failed',
    `The host's set-up asks for OpenSSH's ssh, which cannot be used (${cause})`,
    'Install the OpenSSH client, put it on the PATH, and check that ssh logs in to the host.',
  );
}

/** ssh goes on after an option that it no longer has, so that line is not why it failed. */
function withoutDebug(log: string): string {
  return log.replace(
    /^(debug\d|OpenSSH_|Please contact|Add correct|@|.*: (Unsupported|Deprecated) option).*/gm,
    '',
  );
}
