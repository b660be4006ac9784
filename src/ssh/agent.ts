import { connect } from 'node:net';
import ssh2, { type BaseAgent, type ParsedKey } from 'ssh2';
import { takeString } from './wire-format.js';

const REQUEST_IDENTITIES = Buffer.from([0, 0, 0, 1, 11]);
const PATIENCE_MS = 1000;

/** Undefined if the agent does not answer. */
export function agentKeys(path: string): Promise<ParsedKey[] | undefined> {
  return new Promise((resolve) => {
    ssh2.createAgent(path).getIdentities((error, keys) => {
      resolve(error ? undefined : (keys as ParsedKey[]));
    });
  });
}

/** The agent as if it held one key. It is asked to sign only once the server has accepted that key. */
export function agentWithOnly(path: string, key: ParsedKey, onSign: () => void): BaseAgent {
  const agent = ssh2.createAgent(path) as BaseAgent<ParsedKey>;
  const sign = agent.sign.bind(agent) as (...args: unknown[]) => void;
  agent.getIdentities = (done) => done(null, [key]);
  agent.sign = (...args: unknown[]) => {
    onSign();
    sign(...args);
  };
  return agent;
}

/** The agent's list as it sends it, since ssh2 leaves out the kinds of key that it cannot use. */
export function rawAgentKeys(path: string): Promise<Buffer> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    const socket = connect(path).setTimeout(PATIENCE_MS, () => socket.destroy());
    socket.on('error', () => undefined).on('close', () => resolve(Buffer.concat(chunks)));
    socket.write(REQUEST_IDENTITIES);
    socket.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if (takeString(Buffer.concat(chunks))) socket.destroy();
    });
  });
}
