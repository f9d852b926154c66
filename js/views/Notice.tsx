import { type KernelState, useExplorer } from "../explorer";
import { useStore } from "../store";
import { IconButton } from "./Icon";

/** Floats over the views, so that nothing moves when it appears. */
export function Notice({ state }: { state: KernelState }) {
  const { transport } = useExplorer();
  const failure = useStore(transport.failure);

  if (state === "gone") {
    return (
      <div class="ee-notice" role="status" data-notice="gone">
        <p>
          <strong>The kernel has stopped.</strong> This is the last view. Run the cell again to
          explore.
        </p>
      </div>
    );
  }
  if (failure) {
    return (
      <div class="ee-notice ee-failure" role="alert" data-notice="failure">
        <div>
          <p>
            <strong>That did not work.</strong> {failure.message}
          </p>
          <details>
            <summary>Traceback</summary>
            <pre>{failure.traceback}</pre>
          </details>
        </div>
        <IconButton icon="close" label="Dismiss" onClick={() => transport.failure.set(null)} />
      </div>
    );
  }
  if (state === "slow") {
    return (
      <div class="ee-notice" role="status" data-notice="busy">
        <span class="ee-spinner" />
        <p>
          <strong>The kernel is busy.</strong> The views will follow as soon as it is free.
        </p>
      </div>
    );
  }
  return null;
}
