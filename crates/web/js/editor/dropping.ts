// A file that is dropped on an editor is the page's to open, and not CodeMirror's to insert.

export function passDropsOn(root: ShadowRoot): void {
  const passOn = (event: Event): void => {
    if (!(event instanceof DragEvent && event.dataTransfer?.files.length)) return;
    event.stopPropagation();
    event.preventDefault();
    const { dataTransfer } = event;
    root.host.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  };
  root.addEventListener("drop", passOn, { capture: true });
}
