import { expect } from 'chai';
import { combineDesired } from '../../src/plan/desired.js';
import { quickWorld } from './scenes.js';
import { GOOD, PASSWORD } from './settings.js';

describe('a password that has left the proxy URL, but is still inside a value of env', () => {
  const withProxyPassword = (password: string) => {
    const url = `http://svc:${password}@good.example:3128`;
    const variables = { ...GOOD.proxy.variables, HTTP_PROXY: url, HTTPS_PROXY: url };
    const env = [{ name: 'JAVA_OPTS', value: `-Dproxy.password=${PASSWORD}`, secret: false }];
    return combineDesired({ env, serviceOverrides: 'report' }, { ...GOOD.proxy, variables });
  };

  for (const command of ['diff', 'sync', 'rollback'] as const) {
    it(`stays masked in ${command}`, async () => {
      const world = quickWorld(2);
      await world.run({ desired: withProxyPassword(PASSWORD) });
      const result = await world.run({ command, desired: withProxyPassword('Egret8Next') });
      expect(result.desired).to.have.property('JAVA_OPTS');
      expect(JSON.stringify(result)).not.to.include(PASSWORD);
    });
  }
});
