FROM python:3.13-slim AS build
WORKDIR /src
RUN python -m venv /opt/plangate
COPY . .
# The constraints pin asyncpg too; only what the package needs is installed.
RUN /opt/plangate/bin/pip install --no-cache-dir --constraint requirements-dev.txt '.[postgres]'

FROM python:3.13-slim
COPY --from=build /opt/plangate /opt/plangate
RUN useradd --uid 10001 --no-create-home plangate && install -d -o plangate /data
USER 10001
# The SQLite ledger and plangate.yml live here.
WORKDIR /data
VOLUME /data
ENV PATH=/opt/plangate/bin:$PATH PLANGATE_HOST=0.0.0.0 PORT=8737
EXPOSE 8737
HEALTHCHECK CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=3); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["plangate"]
CMD ["serve"]
