# Untested. docs/install.md has the commands.
FROM python:3.13-slim
COPY . /src
RUN pip install --no-cache-dir /src && rm -rf /src && useradd --create-home daytwo
USER daytwo
WORKDIR /home/daytwo
RUN daytwo doctor --fetch
ENTRYPOINT ["daytwo"]
