// The playground's page: one playground, and the header that opens, exports and shares its work.
import { setUpDisplay } from '../display.js';
import { element } from '../dom.js';
import { Engine } from '../engine.js';
import { mentionLaterStorage } from '../later-storage.js';
import { mount } from '../mount.js';
import { fromFile, isSavedFile } from '../share.js';
import { ExampleMenu } from './examples.js';
import { setUpExport } from './export.js';
import { showMessage } from './message.js';
import { setUpSharing } from './sharing.js';
import { type Opened, Workspace } from './workspace.js';

async function start(): Promise<void> {
  setUpDisplay();
  void mentionLaterStorage(showMessage);
  const menu = new ExampleMenu({
    onExample: id => open(workspace.example(id), true),
    onDraft: draft => void workspace.draft(draft).then(opened => opened && open(opened, true)),
  });
  const workspace = new Workspace({
    onSource: source => menu.show(source),
    onMessage: showMessage,
  });
  const loading = Engine.load(new URL(element<HTMLLinkElement>('wasm').href));
  const [engine, first] = await Promise.all([loading, workspace.fromAddress()]);

  const main = element('playground');
  main.replaceChildren();
  const playground = mount(main, {
    engine,
    document: first.document,
    step: first.step,
    diagnosticsUrl: main.dataset.diagnosticsHref,
    onChange: document => workspace.edited(document),
    claimFile: (name, text) => {
      if (!isSavedFile(name, text)) return false;
      try {
        const opened = fromFile(text);
        open({ ...opened, source: { title: name } }, true);
        // A file may be too large for the address, so only a draft would bring it back on a reload.
        workspace.edited(opened.document);
      } catch (error) {
        showMessage((error as Error).message);
      }
      return true;
    },
  });
  workspace.enter(first, false);

  function open(opened: Opened, isNewEntry: boolean): void {
    playground.open(opened.document, opened.step);
    workspace.enter(opened, isNewEntry);
  }
  addEventListener(
    'popstate',
    () => void workspace.fromAddress().then(opened => open(opened, false)),
  );
  setUpExport(playground);
  setUpSharing(playground);
}

start().catch((error: Error) => {
  element('playground').textContent = `The playground could not start. ${error.message}`;
});
