import { expect } from 'chai';
import { linkToMachine, machineObject, MACHINES, SKIP } from '../harness/support/machines.js';
import { killedAfter } from './faults.js';
import type { ProcessOptions } from './process.js';
import { BAD } from './settings.js';
import { World } from './world.js';

/** `held` is the annotation of the Machine each time that its host went down. */
function withMachine(annotations?: object) {
  const world = new World(1);
  world.api('POST', MACHINES, machineObject('win-1', annotations));
  world.patchNode('win-1', linkToMachine('win-1'));
  const hold = () => world.api('GET', `${MACHINES}/md-win-1`).metadata.annotations?.[SKIP];
  const held: unknown[] = [];
  world.host('win-1').onPower((up) => up || held.push(hold()));
  return { world, hold, held };
}

describe("Cluster API's remediation", () => {
  it('is held off for each restart of a turn, with no warning, and no longer', async () => {
    const { world, hold, held } = withMachine();
    expect((await world.run({ command: 'diff' })).warnings.join()).not.to.include('Machine');
    expect((await world.run({ desired: BAD })).warnings.join()).not.to.include('Machine');
    expect([held, hold()]).to.deep.equal([['wproxy', 'wproxy'], undefined]);
  });

  it('stays held off where an admin has done that', async () => {
    const { world, hold } = withMachine({ [SKIP]: '' });
    expect((await world.run()).result).to.equal('changed');
    expect(hold()).to.equal('');
  });

  it('is only warned of without the right', async () => {
    const { world, held } = withMachine();
    world.cluster.authorize = ({ resource, verb }) => resource !== 'machines' || verb === 'get';
    const { result, warnings, error } = await world.run();
    expect([result, held], error?.message).to.deep.equal(['changed', [undefined]]);
    expect(warnings.filter((each) => each.includes('Machine'))).to.have.length(1);
  });

  it('keeps no node cordoned when the hold cannot be removed, and says how to remove it', async () => {
    const { world } = withMachine();
    world.host('win-1').onPower(() => {
      world.cluster.authorize = ({ resource }) => resource !== 'machines';
    });
    const { warnings } = await world.run();
    expect(warnings.join()).to.include(`kubectl annotate machine -n default md-win-1 ${SKIP}-`);
    expect(world.cordoned()).to.deep.equal([]);
  });

  it('is held off at the restart and not afterwards, whichever write a run is killed at', async () => {
    for (let nth = 1; ; nth++) {
      const { world, hold, held } = withMachine();
      let writes = 0;
      const onDelivered: ProcessOptions['onDelivered'] = ({ name }, process) => {
        if (/^(PATCH|PUT)/.test(name) && ++writes === nth) process.kill();
      };
      if (await world.attempt({ onDelivered })) return void expect(nth).to.be.above(8);
      await world.run();
      expect([held, hold()], `write ${nth}`).to.deep.equal([['wproxy'], undefined]);
    }
  });

  it('is not left held off when the Node is deleted, whether or not the run lives', async () => {
    for (const options of [{}, killedAfter('win-1 restart')]) {
      const { world, hold, held } = withMachine();
      world.host('win-1').onPower((up) => up || world.api('DELETE', '/api/v1/nodes/win-1'));
      if (!(await world.attempt(options))) {
        await world.clock.advance(60_000);
        await world.run();
      }
      expect([held, hold()]).to.deep.equal([['wproxy'], undefined]);
    }
  });
});
