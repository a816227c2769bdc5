FROM python:3.11-slim-bookworm

# PyPI's torch brings its own CUDA libraries, so this image serves the GPU profile too.
RUN --mount=type=bind,target=/source,rw \
    pip install --no-cache-dir --constraint /source/constraints.txt /source

RUN useradd --create-home circkg && install --directory --owner=circkg /data /data/workspace /data/workspace/manual
USER circkg
ENV CIRCKG_HOME=/data/workspace CIRCKG_CACHE=/data/cache
VOLUME /data
EXPOSE 8642

HEALTHCHECK --interval=1m --start-period=2m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8642/health')"]
ENTRYPOINT ["circkg"]
CMD ["serve", "--host", "0.0.0.0"]
