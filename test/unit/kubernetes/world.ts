import { expect } from 'chai';
import type { ApiOptions } from '../../../src/kubernetes/api.js';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import type { ApiRequest, ApiTransport } from '../../../src/kubernetes/types.js';
import { SimCluster } from '../../harness/sim/cluster/cluster.js';
import type { Json } from '../../harness/sim/cluster/resources.js';
import { VirtualClock } from '../../harness/sim/virtual-clock.js';
import { refusal } from '../../harness/support/cluster.js';
import { PODS } from '../../harness/support/workloads.js';

/** The server's Status with this code; any other answer; none; or the request carried out and its answer lost. */
export type Fault = number | Answer | 'hang' | 'lost';
type Answer = Awaited<ReturnType<ApiTransport['send']>>;

/** A simulated cluster in virtual time, and a client of it whose requests can be made to fail. */
export class World {
  readonly clock = new VirtualClock();
  readonly hosts;
  readonly sim;
  readonly cluster;
  /** What the client sent, whether or not it arrived. */
  readonly sent: ApiRequest[] = [];
  intercept: (request: ApiRequest) => Fault | void = () => {};

  constructor(nodes = 3, onCall?: ApiOptions['onCall']) {
    this.hosts = Array.from({ length: nodes }, (_, index) => host(`win-${index + 1}`));
    this.sim = new SimCluster({ clock: this.clock, hosts: this.hosts });
    this.cluster = createCluster({ transport: this.#faulty(), clock: this.clock, onCall });
  }

  /** A further client, which no fault touches. */
  client() {
    return createCluster({ transport: this.sim.transport(), clock: this.clock });
  }

  /** Applies these faults, one each, to the next requests with this method. */
  failNext(method: string, ...faults: Fault[]) {
    this.intercept = (request) => (request.method === method ? faults.shift() : undefined);
  }

  run<T>(work: Promise<T>) {
    return this.clock.run(work);
  }

  refusal(work: Promise<unknown>, code: string) {
    return refusal(this.run(work), code);
  }

  admin(method: string, path: string, body?: unknown): Json {
    const reply = this.sim.handle(method, path, body);
    expect(reply.status, reply.body.message).to.be.below(300);
    return reply.body;
  }

  async start(...pods: object[]) {
    for (const pod of pods) this.admin('POST', PODS, pod);
    await this.clock.advance(1000);
  }

  count(method: string, path: RegExp) {
    return this.sent.filter((each) => each.method === method && path.test(each.path)).length;
  }

  #faulty(): ApiTransport {
    const direct = this.sim.transport();
    const faultFor = async (request: ApiRequest, signal: AbortSignal) => {
      this.sent.push(request);
      const fault = this.intercept(request);
      if (fault === 'hang') return new Promise<never>(() => {});
      if (typeof fault === 'number') return { status: fault, body: '{"kind":"Status"}' };
      if (fault !== 'lost') return fault || undefined;
      await direct.send(request, signal);
      throw new Error('read ECONNRESET');
    };
    return {
      ...direct,
      async send(request, signal) {
        return (await faultFor(request, signal)) ?? direct.send(request, signal);
      },
      async stream(path, signal) {
        const answer = await faultFor({ method: 'GET', path }, signal);
        if (!answer) return direct.stream(path, signal);
        return {
          ...answer,
          lines: (async function* () {
            yield* answer.body.split('\n');
          })(),
        };
      },
    };
  }
}

function host(name: string) {
  const listeners: (() => void)[] = [];
  return {
    name,
    address: '127.0.0.1',
    up: true,
    bootId: 1,
    kubeletHealthy: true,
    onPower: (listener: () => void) => listeners.push(listener),
    power(up: boolean) {
      this.up = up;
      if (up) this.bootId++;
      for (const listener of listeners) listener();
    },
  };
}
