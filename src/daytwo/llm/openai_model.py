"""A client for any server of OpenAI's protocol. It learns from the first refusals which form to send."""

from collections.abc import Iterator
from dataclasses import replace

from openai import AsyncOpenAI
from pydantic_ai.exceptions import ModelHTTPError, ModelRequestRejectedError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart, ToolReturnPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings

from daytwo.llm.openai_forms import Form, form_asked_for


class AdaptingModel(WrapperModel):
    def __init__(self, name: str, client: AsyncOpenAI, form: Form) -> None:
        self._name, self._form = name, form
        self._server = OpenAIProvider(openai_client=client)
        self._settled = False
        super().__init__(self._speaking(form))

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        tried = {self._form}
        while True:
            sent = messages if self._form == "responses" else list(_with_no_user_after_a_tool(messages))
            try:
                response = await self.wrapped.request(sent, model_settings, model_request_parameters)
            except (ModelHTTPError, ModelRequestRejectedError) as error:
                # For models that it knows, the library refuses in the server's place.
                form = form_asked_for(self._form, getattr(error, "status_code", 400), str(error))
                if self._settled or form is None or form in tried:
                    raise
                tried.add(form)
                self._form, self.wrapped = form, self._speaking(form)
            else:
                self._settled = True
                return response

    def _speaking(self, form: Form) -> Model:
        if form == "responses":
            return OpenAIResponsesModel(self._name, provider=self._server)
        limit = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=form != "max_tokens")
        return OpenAIChatModel(self._name, provider=self._server, profile=limit)


def _with_no_user_after_a_tool(messages: list[ModelMessage]) -> Iterator[ModelMessage]:
    """Mistral, and the servers that run its models, want a turn of the model's between the two."""
    for turn in messages:
        if isinstance(turn, ModelRequest):
            results = [part for part in turn.parts if isinstance(part, ToolReturnPart)]
            rest = [part for part in turn.parts if not isinstance(part, ToolReturnPart)]
            if results and rest:
                yield replace(turn, parts=results)
                yield ModelResponse([TextPart("Noted.")])
                turn = replace(turn, parts=rest)
        yield turn
