# Untested. docs/install.md has the commands.
# conda-forge has no etcd, Prometheus or Jaeger for Arm.
FROM --platform=linux/amd64 python:3.13-slim
# For `rca analyze --repo`, and for pip to install an agent from a git URL.
RUN apt-get update && apt-get install --yes --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN pip install --no-cache-dir /src && rm -rf /src
# A mounted `runs` keeps its owner, so this user must have that owner's id.
ARG USER_ID=1000
RUN useradd --create-home --non-unique --uid "$USER_ID" daytwo
USER daytwo
WORKDIR /home/daytwo
RUN mkdir runs && daytwo doctor --fetch
ENTRYPOINT ["daytwo"]
