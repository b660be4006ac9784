import type { HttpReply, Process, ProcessOptions, RemoteCall, Verdict } from './process.js';
import { LOCK_MS } from './settings.js';
import { LEASE } from './world.js';

export interface Fault {
  /** Whether this kind of fault can strike this call. */
  fits(call: RemoteCall): boolean;
  /** With `delivered`, the call takes effect first. */
  strike(process: Process, delivered: boolean): Verdict | void;
}

const anyCall = () => true;
const ssh = ({ channel }: RemoteCall) => channel === 'ssh';
const api = ({ channel }: RemoteCall) => channel === 'api';

/** What a load balancer or a login portal in front of the API server may answer in its place. */
export const GATEWAY_REPLIES = {
  'HTML 404': { status: 404, body: '<html><body><h1>404 Not Found</h1></body></html>' },
  'HTML 200': { status: 200, body: '<html><body>Sign in to continue</body></html>' },
  'JSON 200': { status: 200, body: '{"message":"ok"}' },
  'HTML 502': { status: 502, body: '<html><body><h1>502 Bad Gateway</h1></body></html>' },
} satisfies Record<string, HttpReply>;

export const FAULTS = {
  killed: { fits: anyCall, strike: (process) => process.kill() },
  'SSH reset': { fits: ssh, strike: (_, delivered) => ({ answer: 'reset', delivered }) },
  'SSH silent': { fits: ssh, strike: (_, delivered) => ({ answer: 'silence', delivered }) },
  'API 500': { fits: api, strike: (_, delivered) => ({ answer: 500, delivered }) },
  'API time-out': { fits: api, strike: (_, delivered) => ({ answer: 'silence', delivered }) },
  'API 409': {
    fits: (call) => api(call) && !call.name.startsWith('GET'),
    strike: () => ({ answer: 409, delivered: false }),
  },
  'API gateway': {
    fits: api,
    strike: ({ calls }, delivered) => {
      const replies = Object.values(GATEWAY_REPLIES);
      return { answer: replies[calls.length % replies.length], delivered };
    },
  },
  'API throttling': {
    fits: api,
    strike: ({ calls }) => {
      const retryAfterMs = [1000, 8000, 16_000][calls.length % 3];
      return { answer: { status: 429, body: 'Too many requests', retryAfterMs }, delivered: false };
    },
  },
  'watches stalled': { fits: anyCall, strike: (process) => process.stallWatches(10 * LOCK_MS) },
  'lock lost': { fits: anyCall, strike: ({ world }) => stealLock(world) },
  stalled: { fits: anyCall, strike: (process) => process.stall(5 * LOCK_MS) },
  interrupted: { fits: anyCall, strike: (process) => process.interrupt() },
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;

export interface Strike {
  fault: FaultName;
  delivered: boolean;
  /** How long an SSH or API fault goes on for. By default it strikes one call. */
  forMs?: number;
  /** The fault strikes the first call that it fits once this holds. */
  when(process: Process): boolean;
}

/** Options that make a process suffer `strike`. `struck` tells whether it came to that. */
export function suffering({ fault: name, delivered, forMs = 0, when }: Strike) {
  const fault: Fault = FAULTS[name];
  const spoilsCalls = /^(SSH|API)/.test(name);
  let struckAt: number | undefined;
  const hit = (call: RemoteCall, process: Process) => {
    const now = process.world.clock.now();
    const due = struckAt === undefined ? when(process) : spoilsCalls && now < struckAt + forMs;
    if (!due || !fault.fits(call)) return;
    struckAt ??= now;
    return fault.strike(process, delivered);
  };
  const options: ProcessOptions =
    delivered && !spoilsCalls ? { onDelivered: hit } : { onCall: hit };
  return { options, struck: () => struckAt !== undefined };
}

export function atStep(step: string, host: string, restoring = false) {
  return ({ events }: Process) =>
    events.some(
      (event) =>
        event.type === 'step' &&
        event.step === step &&
        event.turn.host === host &&
        event.turn.restoring === restoring,
    );
}

export function killedAt(step: string, host: string, delivered = false) {
  return suffering({ fault: 'killed', delivered, when: atStep(step, host) }).options;
}

/** Kills the process as `name`, such as `win-1 restart`, takes effect. */
export function killedAfter(name: string): ProcessOptions {
  return { onDelivered: (call, process) => void (call.name === name && process.kill()) };
}

function stealLock({ cluster }: Process['world']) {
  cluster.handle('PATCH', LEASE, { spec: { holderIdentity: 'a run that then died' } });
}
