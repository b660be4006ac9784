import { once } from 'node:events';
import { Agent, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { httpRequest, linesOf } from '../../../src/kubernetes/http.js';

describe('a request that is aborted just as its reply ends', () => {
  for (let ticks = 0; ticks < 4; ticks++) {
    it(`does not crash the process, ${ticks} ticks after its last line`, async () => {
      const server = createServer((_, response) => response.end('an event\n'));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
      const [agent, stop] = [new Agent({ keepAlive: true }), new AbortController()];
      try {
        const lines = linesOf(await httpRequest(url, { agent, signal: stop.signal }));
        const reading = lines[Symbol.asyncIterator]();
        expect((await reading.next()).value).to.equal('an event');
        const ending = reading.next().catch(() => undefined);
        for (let tick = 0; tick < ticks; tick++) await new Promise(process.nextTick);
        stop.abort();
        await Promise.all([ending, sleep(20)]);
      } finally {
        agent.destroy();
        server.close();
      }
    });
  }
});
