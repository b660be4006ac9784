import { expect } from 'chai';
import { exposureWarnings } from '../../../src/plan/settings/shutdown-script.js';
import * as antrea from '../../../src/windows/antrea/registration.js';
import { Machine, SYSTEM_ROOT } from '../../harness/sim/host/machine.js';
import { editPolicy, observePolicy } from '../../harness/sim/host/operations.js';
import { ANTREA } from '../../harness/support/windows-host.js';

/** A descriptor without an access list gives everyone full control. */
const OPEN_TO_ALL = [{ path: 'C:\\k', descriptor: Buffer.alloc(20).toString('base64') }];

describe("the version of Antrea's script that runs", () => {
  let machine: Machine;
  beforeEach(() => (machine = new Machine()));

  /** Puts `text` into the script, and registers it. */
  function sync(text: string, { isExposed = false, settings = ANTREA } = {}) {
    machine.setFile(settings.script, Buffer.from(text));
    const snapshot = () => ({
      ...observePolicy(machine, antrea.policyQuery(settings)),
      security: isExposed ? OPEN_TO_ALL : [],
    });
    editPolicy(machine, antrea.policyEdits(snapshot(), settings));
    return antrea.antreaFacts(snapshot(), settings);
  }

  function atShutdown() {
    const settings = machine.file(`${SYSTEM_ROOT}\\${antrea.FILES.settings}`);
    return String(machine.file(JSON.parse(String(settings)).script));
  }

  it('is the registered one, whatever is edited afterwards', () => {
    sync('first');
    machine.setFile(ANTREA.script, Buffer.from('edited'));
    expect(atShutdown()).to.equal('first');
  });

  it('follows a script that only administrators can change', () => {
    sync('first', { isExposed: true });
    expect(sync('second')).to.include({ registration: 'current', isHeldBack: false });
    expect(atShutdown()).to.equal('second');
  });

  for (const first of ['first', '. "$PSScriptRoot\\helper.ps1"']) {
    it(`stays ${first} once others can change the script, and a warning says so`, () => {
      sync(first);
      const facts = sync('edited', { isExposed: true });
      expect([atShutdown(), facts.registration]).to.eql([first, 'current']);
      expect(exposureWarnings(facts).join()).to.include('the earlier version still runs');
    });
  }

  it('is taken afresh when the inventory names another script', () => {
    sync('first', { isExposed: true });
    sync('other', { isExposed: true, settings: { ...ANTREA, script: 'C:\\k\\other.ps1' } });
    expect(atShutdown()).to.equal('other');
  });

  it('runs in its own folder if it needs that, and only administrators can change it', () => {
    sync('. "$PSScriptRoot\\helper.ps1"');
    machine.setFile(ANTREA.script, Buffer.from('in place'));
    expect(atShutdown()).to.equal('in place');
  });
});
