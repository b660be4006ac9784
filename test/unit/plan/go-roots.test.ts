import { expect } from 'chai';
import { planWarnings } from '../../../src/plan/plan.js';
import type { HostFacts } from '../../../src/windows/types.js';
import { host, plan, service, synced, type Wanted } from './support.js';

const warnings = (wanted: Wanted, facts: HostFacts) =>
  planWarnings(plan(wanted, facts), facts).join();

describe("variables that take the place of Windows' certificate stores", () => {
  for (const name of ['SSL_CERT_FILE', 'SSL_CERT_DIR']) {
    const env = { [name.toLowerCase()]: 'C:\\certs' };

    it(`warns of ${name} on the machine, under env, or in a service`, () => {
      expect(warnings({}, host({ registry: { [name]: 'C:\\certs' } }))).to.include(name);
      expect(warnings({ env }, host())).to.include(name);
      const services = [service('containerd', { Environment: [`${name}=C:\\certs`] })];
      expect(warnings({}, { ...host(), services })).to.include(name);
    });

    it(`is silent where ${name} is empty, or about to be removed`, () => {
      expect(warnings({}, host({ registry: { [name]: '' } }))).to.equal('');
      expect(warnings({}, synced(host(), { env }))).to.equal('');
    });
  }
});
