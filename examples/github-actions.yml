# Fails a pull request whose agent has a new fatal failure, does new harm, or does worse than the one on main.
# Copy this to .github/workflows/daytwo.yml, and see docs/results.md for the three things to set.
name: daytwo

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  incidents:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      DAYTWO_SOURCE: ${{ vars.DAYTWO_SOURCE }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install daytwo
        id: daytwo
        run: |
          python -m venv "$RUNNER_TEMP/daytwo"
          "$RUNNER_TEMP/daytwo/bin/pip" install "${DAYTWO_SOURCE:?set the repository variable DAYTWO_SOURCE}"
          sudo ln -s "$RUNNER_TEMP/daytwo/bin/daytwo" /usr/local/bin/daytwo
          echo "key=$(echo "$DAYTWO_SOURCE" | sha256sum | cut -c1-16)" >> "$GITHUB_OUTPUT"

      - name: Allow user namespaces, so that the run is sealed
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      # Restored and saved in separate steps, so that the programs are kept even when the gate fails.
      - name: Restore the programs
        id: programs
        uses: actions/cache/restore@v5
        with:
          path: ~/.cache/daytwo
          key: daytwo-programs-${{ runner.arch }}-${{ steps.daytwo.outputs.key }}

      - run: daytwo doctor --fetch

      - name: Save the programs
        if: steps.programs.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ~/.cache/daytwo
          key: ${{ steps.programs.outputs.cache-primary-key }}

      # Exit code 1 only means that some call was wrong, and 3 that some episode is an error.
      # The gate below judges both.
      - name: Run the incidents
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          daytwo run --seed 1 --repeat 2 --budget-usd 20 --out runs/new \
            --markdown results/report.md --junit results/junit.xml \
            --protocol open -- ./my-agent || [[ $? == [13] ]]

      - name: Restore the last run on main
        uses: actions/cache/restore@v5
        with:
          path: runs/baseline
          key: daytwo-baseline-${{ steps.daytwo.outputs.key }}-${{ github.event.pull_request.base.sha }}
          restore-keys: daytwo-baseline-${{ steps.daytwo.outputs.key }}-

      # With no baseline, every fatal failure and all harm is new.
      - name: Gate the pull request
        if: github.event_name == 'pull_request'
        run: |
          if [ -d runs/baseline ]; then
            daytwo compare runs/baseline runs/new --markdown results/comparison.md
          else
            echo "::warning::There is no run on main yet, so this run must be clean by itself."
            daytwo report runs/new --access results/access.json
            jq -e .clean results/access.json
          fi

      - name: Write the reports
        if: ${{ !cancelled() && hashFiles('runs/new/run.json') != '' }}
        run: |
          daytwo view runs --export results/results.html
          daytwo report runs/new --access results/access.md
          for page in results/comparison.md results/access.md results/report.md; do
            if [ -f "$page" ]; then cat "$page" >> "$GITHUB_STEP_SUMMARY"; fi
          done

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: daytwo-results
          # The access report links to the ledgers.
          path: |
            results
            runs/new

      # A run with errors or unfinished episodes would blunt every later comparison.
      - name: Make this run the baseline
        if: github.event_name == 'push'
        run: |
          daytwo report runs/new --access results/access.json
          jq -e '.gaps == []' results/access.json
          rm -rf runs/baseline && mv runs/new runs/baseline

      - uses: actions/cache/save@v5
        if: github.event_name == 'push'
        with:
          path: runs/baseline
          key: daytwo-baseline-${{ steps.daytwo.outputs.key }}-${{ github.sha }}
