import { useState } from "preact/hooks";
import { useExplorer } from "../explorer";

export function KeepSegment() {
  const { root, transport } = useExplorer();
  const [isNaming, setNaming] = useState(false);
  const stopNaming = () => {
    root.focus({ preventScroll: true });
    setNaming(false);
  };

  if (isNaming) {
    return (
      <form
        class="ee-field"
        onSubmit={(event) => {
          event.preventDefault();
          transport.send({
            type: "keep",
            name: String(new FormData(event.currentTarget).get("name")),
          });
          stopNaming();
        }}
      >
        <input
          name="name"
          class="ee-wide"
          aria-label="Segment name"
          placeholder="Name this segment"
          autocomplete="off"
          maxLength={80}
          required
          ref={(input) => void (input && !input.value && input.focus())}
          onKeyDown={(event) => {
            if (event.key !== "Escape") return;
            event.preventDefault();
            stopNaming();
          }}
        />
        <button type="submit" class="ee-button ee-primary">
          Keep
        </button>
      </form>
    );
  }
  return (
    <button type="button" class="ee-button" onClick={() => setNaming(true)}>
      Keep as segment
    </button>
  );
}
