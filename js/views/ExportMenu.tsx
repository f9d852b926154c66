import { useEffect, useRef, useState } from "preact/hooks";
import { asBytes } from "../bytes";
import { useExplorer } from "../explorer";
import type { CsvPart } from "../protocol";
import type { Answer, Transport } from "../transport";
import { Icon } from "./Icon";

const PREVIEW_CHARACTERS = 2_000;

async function downloadCsv(transport: Transport, onProgress: (share: number) => void) {
  const parts: BlobPart[] = [];
  let last = null as CsvPart | null;
  while (!last || last.progress < 1) {
    const part: Answer<CsvPart> | null = await transport.ask({
      type: "csv",
      download: last?.download ?? null,
    });
    if (!part) return;
    parts.push(...part.buffers.map((buffer) => asBytes(buffer).slice()));
    last = part.answer;
    onProgress(last.progress);
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  link.download = "selection.csv";
  // In the page, because VS Code saves a file only when it sees the click.
  document.body.appendChild(link).click();
  link.remove();
  // The browser reads the blob after the click returns.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The clipboard API is missing on plain-HTTP servers, where many notebooks run. */
function copy(text: string) {
  const write = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  document.addEventListener("copy", write, { capture: true });
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", write, { capture: true });
  return copied;
}

/** `selection` changes whenever the selection does. */
export function ExportMenu({ selection }: { selection: string }) {
  const { transport } = useExplorer();
  const [isOpen, setOpen] = useState(false);
  const [code, setCode] = useState<string | null>(null);
  const [copyLabel, setCopyLabel] = useState<string | null>(null);
  const [progress, setProgress] = useState<number | null>(null);
  const menu = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    setCode(null);
    setCopyLabel(null);
    if (!isOpen) return;
    const life = new AbortController();
    transport
      .ask<string>({ type: "code" })
      .then((reply) => life.signal.aborted || setCode(reply?.answer ?? null));
    const inside = (event: Event) => menu.current && event.composedPath().includes(menu.current);
    const closeOnEscape = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      setOpen(false);
      opener.current?.focus();
    };
    document.addEventListener("pointerdown", (event) => inside(event) || setOpen(false), life);
    menu.current?.addEventListener("keydown", closeOnEscape, life);
    return () => life.abort();
  }, [isOpen, selection, transport]);

  const download = async () => {
    if (progress !== null) return;
    setProgress(0);
    await downloadCsv(transport, setProgress);
    setProgress(null);
  };

  return (
    <div class="ee-export" ref={menu}>
      <button
        type="button"
        class="ee-button"
        ref={opener}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {progress === null ? "Export" : `Export ${Math.round(100 * progress)}%`}
        <Icon name="open" />
      </button>
      {isOpen && (
        <div class="ee-menu">
          <p>
            In Python, <code>explorer.to_frame()</code> gives these rows. So does this code, with{" "}
            <code>df = explorer.analysis.rows()</code>:
          </p>
          <pre>
            {code && code.length > PREVIEW_CHARACTERS
              ? `${code.slice(0, PREVIEW_CHARACTERS)}…`
              : (code ?? "…")}
          </pre>
          <div class="ee-actions">
            <button
              type="button"
              class="ee-button"
              disabled={code === null}
              onClick={() => setCopyLabel(copy(code ?? "") ? "Copied" : "The browser refused")}
            >
              {copyLabel ?? "Copy code"}
            </button>
            <button
              type="button"
              class="ee-button ee-primary"
              aria-disabled={progress !== null}
              onClick={download}
            >
              Download CSV
            </button>
          </div>
        </div>
      )}
    </div>
  );
}
