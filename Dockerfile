# docker build -t autofix .                       the App
# docker build -t autofix:azure --target azure .  with kubectl, az and kubelogin too
# docs/deploying.md says what the sandbox needs of the container.
ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS system
# A fix runs the repository's commands with the programs of this image.
ARG PACKAGES="g++ make python3-dev python3-pip python-is-python3"
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      bubblewrap ca-certificates git python3-venv redis-server tini ${PACKAGES} \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /data --no-create-home autofix \
 && install -d -m 700 -o autofix -g autofix /data

FROM system AS build
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/autofix \
 && /opt/autofix/bin/pip install --no-cache-dir -c constraints.txt '.[all]'

FROM system AS app
COPY --from=build /opt/autofix /opt/autofix
# Only the command goes on PATH, or repositories would get Autofix's Python for their own.
RUN ln -s /opt/autofix/bin/autofix /usr/local/bin/
ENV AUTOFIX_DATA_DIR=/data AUTOFIX_HOST=0.0.0.0 LANG=C.UTF-8
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tini", "--", "autofix"]
CMD ["serve"]

FROM app AS azure
# kubectl works with clusters within one minor version of its own.
ARG KUBECTL_VERSION=1.34.3
ARG AZ_VERSION=2.91.0
USER 0
RUN python3 -m venv /opt/az \
 && /opt/az/bin/pip install --no-cache-dir "azure-cli==${AZ_VERSION}" \
 && printf '#!/bin/sh\nexec /opt/az/bin/python -Im azure.cli "$@"\n' >/usr/local/bin/az \
 && chmod 755 /usr/local/bin/az \
 && AZURE_CONFIG_DIR=/tmp/az az aks install-cli --client-version "${KUBECTL_VERSION}" \
 && rm -rf /tmp/az
USER 10001:10001

FROM app
