import { expect } from 'chai';
import { salvageContact } from '../../../src/inventory/contact.js';
import { useFolder } from './support.js';

describe('whom to tell about an inventory with a mistake', () => {
  const { write } = useFolder();
  const url = 'http://127.0.0.1:9/hook';
  const json = { hosts: [{ name: 'win-1' }], name: 'east', notify: { webhook: url } };

  for (const [form, text] of Object.entries({
    'plain YAML': `name: east\nnotify:\n\n# chat\n  webhook: ${url}\nhosts: [`,
    'other spellings': `Name: east\n"Notify":\n  Webhook: ${url}\nhosts: [`,
    'an indented file': `---\n  hosts:\n    name: win-1\n  name: east\n  notify:\n    webhook: ${url}\n  env: [`,
    JSON: JSON.stringify(json),
    'indented JSON': JSON.stringify(json, null, 2),
  })) {
    it(`is found in ${form}`, async () => {
      const { name, webhook } = await salvageContact(write('i.yaml', text), {});
      expect([name, webhook?.reveal()]).to.eql(['east', url]);
    });
  }
});
